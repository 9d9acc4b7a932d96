// Reads a JSON list of diagrams, and writes what Mermaid's own parser makes of each.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const require = createRequire(`${process.argv[2]}/`);
const { window } = new (require("jsdom").JSDOM)("");
Object.assign(globalThis, { window, document: window.document });
const { default: mermaid } = await import(pathToFileURL(require.resolve("mermaid")));

// The parser keeps an entity in a private spelling until it draws.
const decoded = (label) =>
  label.replace(/<br\s*\/?>/g, "\n").replace(/ﬂ°°(\d+)¶ß/g, (_, n) => String.fromCodePoint(n));

const answers = [];
for (const text of JSON.parse(readFileSync(0, "utf8"))) {
  try {
    await mermaid.parse(text);
    const { db } = await mermaid.mermaidAPI.getDiagramFromText(text);
    const nodes = [...db.getVertices().values()];
    answers.push({
      labels: Object.fromEntries(nodes.map((node) => [node.id, decoded(node.text)])),
      classes: Object.fromEntries(nodes.map((node) => [node.id, node.classes])),
      edges: db.getEdges().map((edge) => [edge.start, edge.end]),
    });
  } catch (error) {
    answers.push({ error: String(error) });
  }
}
process.stdout.write(JSON.stringify(answers));
