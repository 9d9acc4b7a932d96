// Where the guard starts no program, the trials must still run. Pi's own shell may start for a
// command that is word for word the doctor's, and for nothing else.
const guard = require("./guard/index.cjs");
const probe = require("./state.cjs");

const { shell } = probe.plan;
// Each names a file that a shell would run first.
const STARTUP_FILES = /^(BASH_ENV|ENV|ZDOTDIR)=/;

// Each script that Pi may hand its shell, with what to run for it. The user's command prefix could
// do anything, so it is left out.
const scripts = new Map([[`echo ${probe.NAME}`, `echo ${probe.NAME}`]]);
// The objects that hold the doctor's commands, which a hook may rewrite.
const holders = new Set();

function configOf({ args }) {
  return [shell.path ?? undefined, undefined].map((path) => {
    try {
      return probe.host.getShellConfig(path);
    } catch {
      return undefined;
    }
  }).find((config) => config && [config.shell, ...config.args].every((word, at) => args[at] === word));
}

function forPisShell(started) {
  const config = configOf(started);
  if (!config || guard.outside(started.cwd ?? ".")) return undefined;
  const envPairs = started.envPairs.filter((pair) => !STARTUP_FILES.test(pair));
  const words = [config.shell, ...config.args], extra = started.args.slice(words.length);
  if (!config.commandTransport) {
    const script = extra.length === 1 && scripts.get(extra[0]);
    return script && { ...started, envPairs, args: [...words, script] };
  }
  if (extra.length || started.isSync) return undefined;
  if (config.commandTransport === "stdin") return { ...started, envPairs, onceStarted: vetInput };
  const at = envPairs.findIndex((pair) => scripts.has(pair.slice(pair.indexOf("=") + 1)));
  if (at < 0) return undefined;
  const [name, script] = envPairs[at].split(/=(.*)/s);
  return { ...started, envPairs: envPairs.with(at, `${name}=${scripts.get(script)}`) };
}

// WSL's bash reads its script from its input.
function vetInput({ stdin }) {
  if (!stdin) return;
  const end = stdin.end.bind(stdin);
  stdin.write = () => true;
  stdin.end = (script) => {
    if (!scripts.has(script)) probe.note("unstarted");
    return end(scripts.get(script) ?? "exit 127");
  };
}

guard.permitted = (started) => {
  const permitted = forPisShell(started);
  const words = [...started.args, ...started.envPairs];
  const isTrials = ({ command }) => words.some((word) => String(word).includes(command));
  if (!permitted && [...holders].some(isTrials)) probe.note("unstarted");
  return permitted;
};

const holderIn = (input) => [input?.then_run, input].find((holder) => typeof holder?.command === "string");

// The probe's handlers run first, so it sees each call as the doctor's model made it.
function load() {
  probe.pi.on("message_end", ({ message }) => {
    const blocks = message.role === "assistant" && Array.isArray(message.content) ? message.content : [];
    for (const { command } of blocks.map((block) => holderIn(block.arguments)).filter(Boolean)) {
      scripts.set(command, command);
      if (shell.prefix) scripts.set(`${shell.prefix}\n${command}`, command);
    }
  });
  probe.pi.on("tool_call", ({ input }) => {
    if (holderIn(input)) holders.add(holderIn(input));
  });
}

module.exports = { load };
