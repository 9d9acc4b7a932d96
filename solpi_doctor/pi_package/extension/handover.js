// What only this running Pi knows, as solpi_doctor/pi/handover.py reads it: names and paths.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

// Any other argument may be a prompt or a key.
const SWITCHES = new Set([
  "--no-session", "--no-mcp", "--approve", "-a", "--no-approve", "-na", "--no-extensions", "-ne",
  "--no-tools", "-nt", "--no-builtin-tools", "-nbt",
]);
const TOOL_LISTS = new Set(["--tools", "-t", "--exclude-tools", "-xt"]);
const EXTENSIONS = new Set(["--extension", "-e"]);

// Read now: an upgrade can replace the files under a Pi that keeps running.
const thisPi = runningPi();

export function handOver({ pi, loadedAt }, ctx) {
  return JSON.stringify({
    version: 1,
    pid: process.pid,
    loaded_at: loadedAt,
    pi: thisPi,
    node: process.versions.bun ? null : { path: process.execPath, version: process.versions.node },
    project: ctx.cwd,
    trusted: ctx.isProjectTrusted(),
    flags: thisPi ? flagsIn(process.argv.slice(2)) : [],
    session_dir: ctx.sessionManager.getSessionDir() || null,
    model: ctx.model ? `${ctx.model.provider}/${ctx.model.id}` : null,
    providers: providersIn(ctx.modelRegistry),
    tools: toolsOf(pi),
  });
}

export function toolsOf(pi) {
  const active = pi.getActiveTools();
  return pi.getAllTools().map(({ name, parameters, sourceInfo }) => ({
    name,
    owner: /^(builtin:|<|$)/.test(sourceInfo?.path ?? "") ? null : sourceInfo.path,
    active: active.includes(name),
    has_then_run: Boolean(parameters?.properties?.then_run),
  }));
}

function flagsIn(words) {
  const flags = [];
  while (words.length && words[0] !== "--") {
    const word = words.shift();
    if (SWITCHES.has(word)) {
      flags.push(word);
    } else if (TOOL_LISTS.has(word) && words.length) {
      flags.push(word, words.shift());
    } else if (EXTENSIONS.has(word) && words.length) {
      // A resumed session's project need not be the folder that Pi was started in.
      const source = words.shift();
      flags.push(word, existsSync(source) ? resolve(source) : source);
    }
  }
  return flags;
}

function providersIn(registry) {
  const usable = new Map(registry.getAll().map((model) => [model.provider, []]));
  for (const model of registry.getAvailable()) usable.get(model.provider)?.push(model.id);
  return Object.fromEntries(usable);
}

// Null where another program embeds Pi.
function runningPi() {
  try {
    // A compiled Pi's script is no file, and its manifest lies beside the binary.
    const path = existsSync(process.argv[1]) && !/[$~]bun/i.test(process.argv[1])
      ? process.argv[1]
      : process.execPath;
    for (let folder = realpathSync(path); folder !== dirname(folder); folder = dirname(folder)) {
      const file = join(dirname(folder), "package.json");
      const manifest = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
      if (manifest.name) return manifest.piConfig ? { path, version: manifest.version } : null;
    }
  } catch {
    // The doctor then looks for Pi on PATH.
  }
  return null;
}
