import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

export const digest = (text: string) => createHash("sha256").update(text).digest("hex");
export const textOf = (content: any[]) => content.map((block) => block.text).join("\n");
export const said = (text: string) => ({ content: [{ type: "text", text }], details: {} });

export { rootOf } from "./runtime-paths.ts";

export function store(path: string, text: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
