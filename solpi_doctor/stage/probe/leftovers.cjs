// What an extension leaves running after session_shutdown. Over RPC Pi then exits by force, but
// `pi -p` waits until Node has nothing left to wait for.
const { ChildProcess } = require("node:child_process");
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const { Server } = require("node:net");
const timers = require("node:timers");
const { observers } = require("./marks.cjs");
const probe = require("./state.cjs");

// A shorter timeout only delays the exit.
const LONG_TIMEOUT_MS = 60_000;

const started = [];
// `pi -p` has no UI and the stage has one, so it matters which handlers asked.
const asked = new Set();
const watchedContexts = new WeakSet();

const isTimerAlive = (timer) => !timer._destroyed && timer.hasRef();
const isHandleAlive = (resource) => Boolean(resource._handle?.hasRef?.());
// A child that is spoken to, and was not told to end, is a server. Any other will end by itself.
const isServingChild = (child) =>
  isHandleAlive(child) && !child.killed && child.stdin?.writable && child.stdin.bytesWritten > 0;

observers.push((_mark, _event, ctx) => {
  if (!ctx || watchedContexts.has(ctx)) return;
  watchedContexts.add(ctx);
  for (const name of ["hasUI", "mode"]) {
    const actual = Object.getOwnPropertyDescriptor(ctx, name);
    if (!actual?.get || !actual.configurable) continue;
    const get = () => {
      const mark = probe.running.at(-1);
      if (mark) asked.add(mark.id).add(mark.path);
      return actual.get.call(ctx);
    };
    Object.defineProperty(ctx, name, { get });
  }
});

// `describe` is given the call's arguments, and returns nothing for a call that cannot matter.
function watch(holders, name, isAlive, describe) {
  const watched = new Proxy(holders[0][name], {
    apply(original, self, given) {
      const result = Reflect.apply(original, self, given);
      const what = describe(...given);
      const path = what && probe.caller();
      const mark = path && probe.running.findLast((running) => running.path === path);
      if (path && !asked.has(mark?.id)) {
        const resource = typeof result === "object" ? result : self;
        const mayEnd = Boolean(what.mayEnd) || asked.has(path);
        started.push({ ...what, path, event: mark?.event, mayEnd, isAlive: () => isAlive(resource) });
      }
      return result;
    },
  });
  for (const holder of holders) holder[name] = watched;
}

watch([globalThis, timers], "setInterval", isTimerAlive,
  (callback, ms) => ({ kind: "interval", ms: Number(ms) || 1, mayEnd: /clearInterval/.test(callback) }));
watch([globalThis, timers], "setTimeout", isTimerAlive, (callback, ms) => {
  const setsItselfAgain = callback.name && String(callback).includes(`setTimeout(${callback.name},`);
  if (setsItselfAgain) return { kind: "interval", ms: Number(ms) || 1, mayEnd: true };
  return ms >= LONG_TIMEOUT_MS && { kind: "timeout", ms: Number(ms) };
});
watch([fs], "watch", isHandleAlive, () => ({ kind: "watcher" }));
watch([fs], "watchFile", isHandleAlive, () => ({ kind: "watcher" }));
watch([Server.prototype], "listen", isHandleAlive, () => ({ kind: "server" }));
watch([ChildProcess.prototype], "spawn", isServingChild, () => ({ kind: "child", mayEnd: true }));
syncBuiltinESMExports();

function exiting() {
  if (probe.phase === "shutdown") probe.answer.leftovers = started.filter(({ isAlive }) => isAlive());
}

module.exports = { exiting };
