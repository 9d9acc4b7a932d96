// /sol, the status line and the notices. Every verdict comes from the solpi-doctor command.
// These files are plain JavaScript and import only Node, so that Pi has nothing to compile.
import { registerSol } from "./command.js";
import { Watcher } from "./watcher.js";

export default function (pi) {
  const session = { pi, loadedAt: new Date(), command: undefined, isOver: false };
  const watcher = new Watcher(session);

  // This comes after every session_start, where another extension may still take the name.
  pi.on("resources_discover", () => {
    session.command ??= registerSol(session, watcher);
  });
  // The doctor's own staged Pi must not start the doctor again.
  if (process.env.SOLPI_DOCTOR_STAGE) return;

  // No handler waits for anything, and none returns a value for Pi to act on.
  pi.on("session_start", (_event, ctx) => watcher.begin(ctx));
  pi.on("agent_start", () => watcher.runStarted());
  pi.on("agent_end", (event) => watcher.runEnded(event.messages.at(-1)?.stopReason));
  pi.on("agent_settled", () => watcher.workEnded());
  // Before Pi 0.85, isIdle() is true during a compaction too.
  pi.on("session_before_compact", () => watcher.compactionStarted());
  pi.on("session_compact", () => watcher.workEnded());
  pi.on("session_compact_failed", () => watcher.workEnded());
  pi.on("session_shutdown", () => {
    session.isOver = true;
    watcher.end();
  });
}
