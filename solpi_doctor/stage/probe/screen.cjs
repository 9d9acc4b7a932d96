// Which extension draws each part of the screen.
const probe = require("./state.cjs");

// For each way to put a component on the screen, where the terminal UI keeps that component.
const PARTS = {
  setWidget: (terminal, key) => terminal.extensionWidgetsAbove?.get(key) ?? terminal.extensionWidgetsBelow?.get(key),
  setFooter: (terminal) => terminal.customFooter,
  setHeader: (terminal) => terminal.customHeader,
  setEditorComponent: (terminal) => terminal.editor,
};
const drawers = new Map();

function bound({ uiContext: ui }) {
  for (const [setter, find] of Object.entries(PARTS)) {
    const set = ui[setter];
    ui[setter] = (...given) => {
      const key = setter === "setWidget" ? given[0] : "";
      drawers.set(`${setter} ${key}`, { path: probe.caller(), component: () => find(probe.terminal, key) });
      return set(...given);
    };
  }
}

// Pi stops at a line that is wider than the terminal, and does not say whose it is.
function drawerOfTooWideLine() {
  const { columns } = process.stdout;
  const isTooWide = ({ component }) => {
    try {
      return component().render(columns).some((line) => probe.tui.visibleWidth(line) > columns);
    } catch {
      return false;
    }
  };
  return [...drawers.values()].find(isTooWide)?.path;
}

module.exports = { bound, drawerOfTooWideLine };
