// All that Pi has to complain of: on its screen, about its resources, and about its MCP servers.
const { setTimeout: sleep } = require("node:timers/promises");
const probe = require("./state.cjs");

// A server that takes longer to answer is not measured.
const MCP_WAIT_MS = 3000;
const RESOURCES = [["skill", "getSkills", "skills"], ["prompt", "getPrompts", "prompts"], ["theme", "getThemes", "themes"]];

function install() {
  const { prototype } = probe.host.InteractiveMode;
  for (const [method, level] of [["showWarning", "warning"], ["showError", "error"]]) {
    const show = prototype[method];
    prototype[method] = function (text, ...rest) {
      // What is said of the user's own session may quote it.
      if (probe.scene !== "resume") probe.note("complaint", { level, text: String(text), path: probe.caller(), scene: probe.scene });
      return show.call(this, text, ...rest);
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
