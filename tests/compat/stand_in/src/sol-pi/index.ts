// Like SoL-Pi, the stand-in claims nothing at load: it reads its config at the first session_start.
import { readConfig } from "./config.ts";
import { fuse } from "./extensions/action-fusion/then-run.ts";
import { compactAtBoundaries } from "./extensions/compaction.ts";
import { pack } from "./extensions/observation-pack/index.ts";
import { reduce } from "./extensions/reducer.ts";

export default function standIn(pi: any) {
  let started = false;
  pi.on("session_start", (_event: unknown, ctx: any) => {
    if (started) return;
    started = true;
    const config = readConfig(ctx);
    if (config.actionFusion) fuse(pi, ctx.cwd);
    if (config.observationPack) pack(pi);
    if (config.evidencePreservingReducer) reduce(pi, config);
    if (config.onlineContextCompact) compactAtBoundaries(pi);
  });
}
