import { readFileSync } from "node:fs";
import { Type } from "typebox";
import { digest, rootOf, said, store, textOf } from "../../storage.ts";

const PAGE_LINES = 300;

export function pack(pi: any) {
  const sends = new Map<string, number>();
  const pathOf = (root: string, id: string) => `${root}/observation-pack/objects/${id}.txt`;

  pi.on("context", ({ messages }: any, ctx: any) => {
    const root = rootOf(ctx);
    const packed = messages.map((message: any) => {
      const text = message.role === "toolResult" && !message.isError && textOf(message.content);
      if (!text || Buffer.byteLength(text) <= 10240) return message;
      const name = [message.toolName, message.toolCallId, digest(text)].join("\0");
      const id = `obs_${digest(name).slice(0, 24)}`;
      if (!sends.has(id)) store(pathOf(root, id), text);
      sends.set(id, (sends.get(id) ?? 0) + 1);
      return sends.get(id)! > 2 ? { ...message, ...said(`packed as ${id}`) } : message;
    });
    return { messages: packed };
  });

  pi.registerTool({
    name: "obs_recall",
    label: "Recall",
    description: "One page of a packed output.",
    parameters: Type.Object({ id: Type.String(), offset: Type.Optional(Type.Integer()) }),
    async execute(_call: string, { id, offset = 0 }: any, _signal: any, _update: any, ctx: any) {
      const bytes = readFileSync(pathOf(rootOf(ctx), id));
      const page = bytes.subarray(offset).toString().split(/(?<=\n)/).slice(0, PAGE_LINES).join("");
      const next = offset + Buffer.byteLength(page);
      const where = `id=${id} offset=${offset} next_offset=${next} eof=${next === bytes.length}`;
      return said(`[obs_recall ${where}]\n[page]\n${page}`);
    },
  });
}
