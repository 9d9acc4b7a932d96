import { hasRoot } from "../runtime-paths.ts";
import { digest, rootOf, store, textOf } from "../storage.ts";

export function reduce(pi: any, config: any) {
  pi.on("tool_result", async ({ toolName, input, content, isError }: any, ctx: any) => {
    const log = textOf(content);
    const isBuild = toolName === "bash" && /\bmake\b/.test(input.command) && log.length >= 4096;
    if (!isBuild || !hasRoot(ctx)) return;
    const hash = digest(log);
    const archive = `${rootOf(ctx)}/evidence-preserving-reducer/objects/${hash.slice(0, 2)}/${hash}.txt`;
    store(archive, log);
    const { evidencePreservingReducerProvider: provider, evidencePreservingReducerModel: id } = config;
    const asked = { role: "user", content: `source_sha256=${hash} is_error=${isError}`, timestamp: 0 };
    const model = ctx.modelRegistry.find(provider, id);
    const reply = model && await ctx.modelRegistry.complete(model, { messages: [asked] });
    if (reply?.stopReason !== "stop") return;
    const { status, evidence } = JSON.parse(textOf(reply.content));
    const quotes = evidence.map(({ kind, quote }: any) => {
      const line = log.slice(0, log.indexOf(quote)).split("\n").length;
      return `- kind=${kind} line=${line} quote_sha256=${digest(quote)} quote=${JSON.stringify(quote)}`;
    });
    const fields = [`status=${status}`, `source_sha256=${hash}`, `source_bytes=${log.length}`,
      `source_lines=${log.split("\n").length}`, `source_artifact=${archive}`];
    const text = ["sol_pi_evidence_receipt_v1", ...fields, ...quotes].join("\n");
    return { content: [{ type: "text", text }], details: { evidencePreservingReducer: {} } };
  });
}
