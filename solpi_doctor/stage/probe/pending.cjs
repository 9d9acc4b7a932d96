// What extensions have begun and not finished. A day that takes a second must neither overtake their
// short work, as no user would, nor wait for their timers.
const { AsyncLocalStorage } = require("node:async_hooks");
const { ChildProcess } = require("node:child_process");
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const { basename } = require("node:path");
const timers = require("node:timers");
const { setTimeout: sleep } = require("node:timers/promises");
const probe = require("./state.cjs");

// A timeout this short has run out before any user can type a command.
const MOMENT_MS = 999;
// This one mostly has, so it ends Pi only for a user who is quick.
const PAUSE_MS = 5000;
const LONGEST_WAIT_MS = 2000;
const ROUNDS = 3;
const armed = new Set();
const children = new Set();
// Each open watcher of files, with a change that it could be told of.
const watchers = new Map();
// In a timer's callback: its delay, if it is a brief one that does not come again.
const brief = new AsyncLocalStorage();
const startTimer = timers.setTimeout;

function watchTimers(name) {
  const watched = new Proxy(timers[name], {
    apply(original, self, given) {
      if (!probe.caller()) return Reflect.apply(original, self, given);
      const isBrief = name === "setTimeout" && given[1] <= PAUSE_MS && !brief.getStore();
      const timer = brief.run({ ms: isBrief ? given[1] : undefined }, Reflect.apply, original, self, given);
      armed.add(timer);
      return timer;
    },
  });
  timers[name] = globalThis[name] = watched;
}

// Such a crash is noted, and the day goes on.
function outliveRaces() {
  const { emit } = process;
  process.emit = function (name, ...given) {
    const [error] = given;
    const ms = brief.getStore()?.ms;
    const isRace = ms && /^uncaughtException/.test(String(name)) && /ctx is stale/.test(error?.message);
    if (!isRace) return emit.call(this, name, ...given);
    probe.note("race", { ms, path: probe.ownerInStack(error.stack) ?? probe.actor(), event: probe.began.getStore()?.event });
    return true;
  };
}

function install() {
  outliveRaces();
  ["setTimeout", "setInterval"].forEach(watchTimers);
  ChildProcess.prototype.spawn = new Proxy(ChildProcess.prototype.spawn, {
    apply(spawn, child, given) {
      if (probe.actor()) children.add(child.once("close", () => children.delete(child)));
      return Reflect.apply(spawn, child, given);
    },
  });
  fs.watch = new Proxy(fs.watch, {
    apply(watch, self, given) {
      const watcher = Reflect.apply(watch, self, given);
      // A change comes again, so no timer that it sets is a brief one.
      const change = AsyncLocalStorage.bind(() => brief.run({}, () => watcher.emit("change", "change", nameIn(given[0]))));
      if (probe.caller()) watchers.set(watcher.once("close", () => watchers.delete(watcher)), change);
      return watcher;
    },
  });
  syncBuiltinESMExports();
}

function nameIn(path) {
  try {
    return fs.readdirSync(path)[0] ?? null;
  } catch {
    return basename(String(path));
  }
}

function stillArmed() {
  for (const timer of armed) if (timer._destroyed) armed.delete(timer);
  return [...armed];
}

// A child that is spoken to is a server, and does not end.
const isWorking = (child) => !(child.stdin?.writable && child.stdin.bytesWritten > 0);
const isBusy = () => [...children].some(isWorking)
  || process.getActiveResourcesInfo().some((kind) => /^(FSReq|FileHandleClose|CloseReq)/.test(kind));

async function finishShortWork() {
  const end = performance.now() + LONGEST_WAIT_MS;
  while (isBusy() && performance.now() < end) await sleep(5);
  // What outlasted one pause would outlast the next.
  children.clear();
}

// Node runs them itself, each in its own context. An interval then goes back to its own period.
async function fire(due) {
  for (const timer of due.filter((timer) => !timer._destroyed)) {
    timer._idleTimeout = 1;
    timer.refresh();
  }
  if (due.length) await new Promise((resolve) => startTimer(resolve, 3));
  await finishShortWork();
}

// A timer that is fired may set the next.
async function letPause(ms = PAUSE_MS) {
  await finishShortWork();
  for (let round = 0; round < ROUNDS; round++) {
    await fire(stillArmed().filter((timer) => !timer._repeat && timer._idleTimeout <= ms));
  }
}

// Gives a function that fires those of today's timers and watchers that are left by then.
function fireOlder() {
  const older = stillArmed(), open = [...watchers.keys()];
  return async () => {
    await fire(older);
    const changes = open.map((watcher) => watchers.get(watcher)).filter(Boolean);
    // What throws must be uncaught.
    changes.forEach((change) => setImmediate(change));
    if (!changes.length) return;
    await sleep(3);
    await letPause();
  };
}

module.exports = { fireOlder, install, letPause, MOMENT_MS };
