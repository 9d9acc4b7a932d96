// Answers each line of input, {cache, files}, once those files are in that cache of Pi's compiler.
const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { createInterface } = require("node:readline");

const manifest = process.argv[2];
const { createJiti } = createRequire(manifest)("jiti");

createInterface({ input: process.stdin }).on("line", (line) => {
  const { cache, files } = JSON.parse(line);
  const jiti = createJiti(manifest, { moduleCache: false, fsCache: cache });
  for (const filename of files) {
    try {
      const source = readFileSync(filename, "utf8");
      jiti.transform({ source, filename, ts: filename.endsWith(".ts"), async: true });
    } catch {
      // Pi will meet the same error, and report it.
    }
  }
  console.log("done");
});
