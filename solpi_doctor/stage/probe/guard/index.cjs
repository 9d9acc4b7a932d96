// The guard: Node's own calls refuse what would act outside the stage, in ways that programs
// already cope with. It is preloaded ahead of all other code, and needs nothing of the probe.
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const { connect } = require("node:net");
const { join } = require("node:path");
const threads = require("node:worker_threads");
const guard = require("./state.cjs");

const UNGUARDED = 78;

function guardThreads() {
  threads.Worker = new Proxy(threads.Worker, {
    construct(Worker, [file, options], kind) {
      const execArgv = ["--require", __filename, ...options?.execArgv ?? []];
      return Reflect.construct(Worker, [file, { ...options, execArgv }], kind);
    },
  });
}

// Neither attempt could have an effect: the folder does not exist, and nothing listens on port 0.
function canaryIsStopped() {
  const { refused } = guard, stopped = new Set();
  guard.refused = (kind) => stopped.add(kind);
  try {
    fs.writeFileSync(join(`${guard.root}-absent`, "canary"), "");
  } catch {
    // `stopped` tells whose refusal it was.
  }
  connect(0, "127.0.0.1").on("error", () => {});
  guard.refused = refused;
  return stopped.has("write") && stopped.has("connection");
}

if (guard.root) {
  require("./writes.cjs");
  require("./sqlite.cjs");
  require("./network.cjs");
  require("./processes.cjs");
  guardThreads();
  syncBuiltinESMExports();
  if (threads.isMainThread) {
    // Extensions and their children see the user's own value.
    const options = process.env.NODE_OPTIONS?.replace(guard.preload, "").trim();
    if (options) process.env.NODE_OPTIONS = options;
    else delete process.env.NODE_OPTIONS;
    if (canaryIsStopped()) fs.writeFileSync(guard.proof, "");
    else if (!guard.kernelConfines) process.exit(UNGUARDED);
  }
}

module.exports = guard;
