// How long each extension takes at start and on a prompt, and what the machine did meanwhile.
const { openSync, readSync } = require("node:fs");
const { observers } = require("./marks.cjs");
const probe = require("./state.cjs");

const times = (probe.answer.times = { pis: {}, loads: {}, hooks: [] });
// These come only when the model calls a tool, or when the context is full.
const NOT_ON_EACH_PROMPT = /^tool_|compact/;
const PIS_TIMING = /^ {2}(.+) (module import|factory): (\d+)ms$/;

const schedstat = process.platform === "linux" && openIfThere("/proc/self/schedstat");
const buffer = Buffer.alloc(64);
// For each thing that the stage refused, the extension that wanted it, if that is known.
const refused = [];
let compilations = 0, turns = 0, runs = 0, steps = 0;
// The extension that Pi is loading, and the clocks when it began.
let loading, nextLoad;
let isPrintingTimings = false;

function openIfThere(path) {
  try {
    return openSync(path);
  } catch {
    return undefined;
  }
}

// `queued` is the time for which Pi's thread could have run, but had no core.
function clocks() {
  const { user, system } = process.cpuUsage();
  const line = schedstat && buffer.latin1Slice(0, readSync(schedstat, buffer, 0, buffer.length, 0));
  const queued = line ? line.split(" ")[1] / 1e6 : NaN;
  return { ms: performance.now(), cpu: (user + system) / 1000, queued, compilations, refusals: refused.length };
}

function since(start, path) {
  const span = Object.fromEntries(Object.entries(clocks()).map(([name, now]) => [name, now - start[name]]));
  return { ...span, hindered: refused.slice(start.refusals).some((wanter) => !wanter || wanter === path) };
}

function endLoad() {
  if (loading) times.loads[loading.path] ??= since(loading.start, loading.path);
  loading = undefined;
}

// Pi's module loader prints "[init]" for each entry point, and then the name of its file.
function hearLoader(line) {
  if (line.includes("[miss]")) compilations++;
  if (line.includes("[init]")) {
    nextLoad = true;
  } else if (nextLoad) {
    nextLoad = false;
    const owner = probe.plan.owners.find(({ file }) => line.includes(file));
    if (!owner) return;
    const start = clocks();
    // An uncached entry point is named just before it is compiled.
    if (line.includes("[miss]")) start.compilations--;
    endLoad();
    loading = { path: owner.path, start };
  }
}

// Under PI_TIMING Pi prints tables. They are taken here, so that stderr stays as it really is.
function takesTiming(line) {
  isPrintingTimings ||= line.startsWith("\n--- Startup Timings: ");
  if (!isPrintingTimings) return false;
  const [, path, step, ms] = PIS_TIMING.exec(line) ?? [];
  if (path) (times.pis[path] ??= {})[step] ??= Number(ms);
  isPrintingTimings = !line.startsWith("---");
  return true;
}

const { noteBy } = probe;
probe.noteBy = (path, type, fields) => {
  if (type === "blocked" || type === "lacked") refused.push(path);
  noteBy(path, type, fields);
};
const { log, error } = console;
console.log = (...words) => {
  if (typeof words[0] === "string" && words[0].startsWith("[jiti]")) hearLoader(words.join(" "));
  log(...words);
};
console.error = (...words) => {
  if (typeof words[0] !== "string" || !takesTiming(words[0])) error(...words);
};
// A Pi that an extension starts must not print them.
delete process.env.PI_TIMING;

// The trials take many turns. One prompt is the first of them, and the end of the first run.
observers.push(({ path, event, phase }) => {
  const step = ++steps;
  const isLate = turns > 1;
  const isOfPrompt = phase === "prompt" && runs <= 1 && !NOT_ON_EACH_PROMPT.test(event)
    && (!isLate || event.startsWith("agent_"));
  if (phase !== "start" && !isOfPrompt) return undefined;
  const start = clocks();
  return () => {
    // A handler that began more of Pi's work, as a trial asked it to, has only waited for that.
    if (isLate && steps !== step) return;
    times.hooks.push({ path, event, phase, ...since(start, path) });
    if (phase === "start" && probe.phase === "start") times.start = clocks();
  };
});

function load() {
  probe.pi.on("turn_start", () => { turns++; steps++; });
  probe.pi.on("agent_start", () => { runs++; });
}

module.exports = { load, loaded: endLoad, sessionStart: () => { times.start = clocks(); } };
