// What the guard refuses an extension is noted, so that it is never blamed. So is code of its own
// that runs out of the guard's sight.
const children = require("node:child_process");
const { syncBuiltinESMExports } = require("node:module");
const threads = require("node:worker_threads");
const guard = require("./guard/index.cjs");
const probe = require("./state.cjs");

guard.isExtensionCalling = () => probe.caller() !== undefined;

guard.refused = (kind, what) => {
  // By the time that a library connects or starts a program, its caller may be off the stack.
  const running = kind === "write" ? undefined : probe.actor();
  const extension = probe.caller() ?? running ?? (kind === "connection" ? "" : undefined);
  if (extension !== undefined) probe.noteBy(extension, "blocked", { kind, what });
};

function noteUnseen(what) {
  const extension = probe.caller() ?? probe.actor();
  if (extension !== undefined) probe.noteBy(extension, "unseen", { what });
}

// A program that is missing has no pid, and a failure that follows is no doing of the stage's.
guard.around(children.ChildProcess.prototype, "spawn", (proceed, _given, child) => {
  const result = proceed();
  if (child.pid) noteUnseen("program");
  return result;
});
for (const name of ["spawnSync", "execFileSync", "execSync"]) {
  guard.around(children, name, (proceed) => {
    let outcome;
    try {
      return (outcome = proceed());
    } catch (error) {
      throw (outcome = error);
    } finally {
      if (outcome?.pid !== 0) noteUnseen("program");
    }
  });
}
guard.around(process, "dlopen", (proceed) => {
  proceed();
  if (guard.isExtensionCalling()) noteUnseen("native addon");
});
threads.Worker = new Proxy(threads.Worker, {
  construct(...given) {
    if (guard.isExtensionCalling()) noteUnseen("worker thread");
    return Reflect.construct(...given);
  },
});
syncBuiltinESMExports();

// By the time that `fetch` connects, its caller is off the stack. While extensions load, no handler
// stands in for it.
function install() {
  guard.around(globalThis, "fetch", (proceed) => {
    const path = !probe.began.getStore() && probe.caller();
    return path ? probe.began.run({ path }, proceed) : proceed();
  });
}

module.exports = { install };
