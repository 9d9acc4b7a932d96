// What Pi and its extensions complain of: on the screen, about resources, and about MCP servers.
const { setTimeout: sleep } = require("node:timers/promises");
const { format } = require("node:util");
const probe = require("./state.cjs");

// A server that takes longer to answer is not measured.
const MCP_WAIT_MS = 3000;
const RESOURCES = [["skill", "getSkills", "skills"], ["prompt", "getPrompts", "prompts"], ["theme", "getThemes", "themes"]];
let printsLeft = 200;

function note(level, text, path) {
  // What is said of the user's own session may quote it.
  if (probe.scene === "resume") return;
  probe.note("complaint", { level, text, path, scene: probe.scene, mark: probe.began.getStore()?.id });
}

function install() {
  const { prototype } = probe.host.InteractiveMode;
  for (const [method, level] of [["showWarning", "warning"], ["showError", "error"]]) {
    const show = prototype[method];
    prototype[method] = function (text, ...rest) {
      note(level, String(text), probe.caller());
      return show.call(this, text, ...rest);
    };
  }
  for (const method of ["log", "info", "warn", "error"]) {
    const print = console[method];
    console[method] = (...words) => {
      const isLoaders = typeof words[0] === "string" && words[0].startsWith("[jiti]");
      const path = !isLoaders && printsLeft > 0 && probe.phase !== "shutdown" && probe.caller();
      if (path && printsLeft--) note("print", format(...words).split("\n")[0], path);
      return print(...words);
    };
  }
}

function ready() {
  if (!probe.resources) return;
  probe.answer.resources = Object.fromEntries(RESOURCES.map(([kind, getter, key]) => {
    const { [key]: loaded, diagnostics } = probe.resources[getter]();
    return [kind, { diagnostics, loaded: loaded.map(({ filePath, sourcePath }) => filePath ?? sourcePath) }];
  }));
}

// Outside the terminal UI, /mcp waits for the servers and then lists their states.
async function settled() {
  const command = probe.loaded.extensions.find(({ path }) => path === "builtin:mcp")?.commands.get("mcp");
  if (!command) return;
  const ui = { notify: (status) => probe.note("mcp", { status }) };
  await Promise.race([command.handler("", { mode: "print", ui }), sleep(MCP_WAIT_MS, undefined, { ref: false })]);
}

module.exports = { install, ready, settled };
