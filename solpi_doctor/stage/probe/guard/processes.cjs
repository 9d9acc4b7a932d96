// No signal goes to another's process. Where no kernel would confine them, no program starts and
// no native addon loads, but for the few that are known to change nothing. No program starts in
// the real home either, since no kernel keeps one from changing a file's mode or times.
const children = require("node:child_process");
const { existsSync } = require("node:fs");
const { basename, delimiter, join, parse, resolve } = require("node:path");
const guard = require("./state.cjs");

const { around } = guard;
// How Pi finds its shell and its search tools.
const QUESTIONS = /^((which|where) [\w.-]+|git var GIT_SHELL_PATH|(fd|fdfind|rg) --version)$/;
const ENDINGS = process.platform === "win32" ? ["", ".exe", ".com"] : [""];
// Started in this folder, a program fails exactly as a missing one does.
const NOWHERE = join(guard.root, "no-such-folder");

const ownProcesses = new Set([0, process.pid]);

function isHarmless({ file, args: [, ...words] }) {
  const command = [parse(file).name, ...words].join(" ");
  const [, pids] = /^taskkill \/F \/T((?: \/PID \d+)+)$/.exec(command) ?? [];
  return pids ? pids.match(/\d+/g).every((pid) => ownProcesses.has(Number(pid))) : QUESTIONS.test(command);
}

function isInstalled({ file, cwd, envPairs }) {
  const path = envPairs?.find((pair) => /^PATH=/i.test(pair))?.slice(5) ?? process.env.PATH ?? "";
  const folders = basename(file) === file ? path.split(delimiter) : [guard.pathOf(cwd) ?? ""];
  return folders.some((folder) => ENDINGS.some((ending) => existsSync(resolve(folder, file + ending))));
}

// `started` is as Node hands it to ChildProcess.spawn. The answer is what to start, or nothing.
function vetted(started, isShellLine) {
  if (guard.startsPrograms || (!isShellLine && isHarmless(started))) return started;
  const permitted = !isShellLine && guard.permitted(started);
  if (permitted) return permitted;
  // One that is missing fails for real too, and that is no excuse.
  if (isShellLine || isInstalled(started)) guard.refused("program", isShellLine ? "a shell" : basename(started.file));
  return undefined;
}

around(children.ChildProcess.prototype, "spawn", (proceed, [started], child) => {
  const permitted = vetted(started, false);
  const result = proceed([permitted ?? { ...started, cwd: NOWHERE }]);
  ownProcesses.add(child.pid);
  permitted?.onceStarted?.(child);
  return result;
});

for (const name of guard.startsPrograms ? [] : ["spawnSync", "execFileSync", "execSync"]) {
  around(children, name, (proceed, [file, ...rest]) => {
    const words = rest.find(Array.isArray) ?? [];
    const options = rest.find((argument) => argument && !Array.isArray(argument)) ?? {};
    const envPairs = Object.entries(options.env ?? process.env).map((pair) => pair.join("="));
    const started = { file, args: [file, ...words], cwd: options.cwd, envPairs, isSync: true };
    const permitted = vetted(started, name === "execSync" || Boolean(options.shell));
    const env = permitted && Object.fromEntries(permitted.envPairs.map((pair) => pair.split(/=(.*)/s, 2)));
    const changed = { ...options, ...permitted ? { env } : { cwd: NOWHERE } };
    return proceed(name === "execSync" ? [file, changed] : [file, permitted?.args.slice(1) ?? words, changed]);
  });
}

around(process, "kill", (proceed, [pid, signal]) => {
  if (signal === 0 || ownProcesses.has(Math.abs(pid))) return proceed();
  // One that is gone gets the system's own answer.
  proceed([pid, 0]);
  guard.refused("signal", "another process");
  throw guard.error("EPERM", "kill EPERM", { syscall: "kill" });
});

if (!guard.startsPrograms) {
  around(process, "execve", (_proceed, [file]) => {
    guard.refused("program", basename(file));
    throw guard.error("ENOENT", `execve ${file} ENOENT`, { syscall: "execve" });
  });
}

if (!guard.kernelConfines) {
  around(process, "dlopen", (proceed, [, file]) => {
    if (!guard.isExtensionCalling()) return proceed();
    guard.refused("program", basename(file));
    throw guard.error("ERR_DLOPEN_FAILED", `${file}: cannot open shared object file`);
  });
}
