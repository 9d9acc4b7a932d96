// Whether a tool starts, for a marked command, just what Pi's own bash would.
const { ChildProcess } = require("node:child_process");
const probe = require("./state.cjs");

const { shell } = probe.plan;
// By the tool whose shell is in question: the object that holds the command, as hooks leave it.
const marked = new Map();
const spawned = new Set();

function startsAs(started, command, { path, prefix }) {
  let wanted;
  try {
    wanted = probe.host.getShellConfig(path ?? undefined);
  } catch {
    return false;
  }
  const script = prefix ? `${prefix}\n${command}` : command;
  const words = [wanted.shell, ...wanted.args];
  // On Windows, newer Pis give bash its script in a variable.
  const values = started.envPairs.map((pair) => pair.slice(pair.indexOf("=") + 1));
  if (wanted.commandTransport === "env" && !values.includes(script)) return false;
  return [[...words, script], words].some((form) => String(form) === String(started.args));
}

// Pi itself adds its own variables, and its own folder to PATH.
function keepsEnvironment({ envPairs }) {
  const isPis = (pair) => /^(PI_\w+|PATH)=/i.test(pair);
  const own = Object.entries(process.env).map(([name, value]) => `${name}=${value}`);
  const [given, wanted] = [envPairs, own].map((pairs) => pairs.filter((pair) => !isPis(pair)).sort());
  return String(given) === String(wanted);
}

function verdict(started, command) {
  const isHere = (started.cwd ?? process.cwd()) === process.cwd() && keepsEnvironment(started);
  if (isHere && startsAs(started, command, shell)) return "same";
  const partly = [{}, { path: shell.path }, { prefix: shell.prefix }];
  const drops = partly.some((settings) => startsAs(started, command, settings));
  return isHere && drops ? "drops-settings" : "different";
}

ChildProcess.prototype.spawn = new Proxy(ChildProcess.prototype.spawn, {
  apply(spawn, child, [started]) {
    const words = [...started.args ?? [], ...started.envPairs ?? []].join("\n");
    for (const [tool, holder] of marked) {
      if (words.includes(`${shell.mark}-${tool}`)) {
        spawned.add(tool);
        probe.note("shell", { tool, verdict: verdict(started, holder.command) });
      }
    }
    return spawn.call(child, started);
  },
});

function load() {
  probe.pi.on("tool_call", ({ input }) => {
    const holder = input?.then_run ?? input;
    const [, tool] = String(holder?.command).split(`${shell.mark}-`);
    if (tool) marked.set(tool, holder);
  });
  // A bash that answered, and gave its command to no process, is no plain shell either.
  probe.pi.on("tool_result", ({ toolName, input }) => {
    const [, tool] = String(input?.command).split(`${shell.mark}-`);
    if (toolName === "bash" && tool && !spawned.has(tool)) {
      probe.note("shell", { tool, verdict: "different" });
    }
  });
}

module.exports = { load };
