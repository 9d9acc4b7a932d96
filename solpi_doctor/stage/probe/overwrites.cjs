// What one extension set or returned, and another then discarded.
const { observers } = require("./marks.cjs");
const { linesOf } = require("./request_shape.cjs");
const probe = require("./state.cjs");

// Pi has one of each, and keeps the last that is set.
const SINGLE_PARTS = { setEditorComponent: "editor", setFooter: "footer", setHeader: "header" };
// By part of the screen: who has set it, with whose work that builds on.
const screen = new Map();
// For the event that Pi is raising now: what earlier handlers have made of it.
let decided;
const additions = [];

function watchPart(ui, setter, what) {
  const part = { shown: [], wanted: new Map(), readers: new Set(), last: undefined };
  screen.set(what, part);
  const set = ui[setter];
  ui[setter] = (factory) => {
    const path = probe.caller() || probe.actor();
    const restored = [...part.wanted].find(([, wanted]) => wanted.factory === factory)?.[1].shown;
    const others = part.readers.has(path) ? part.shown.filter((shown) => shown !== path) : [];
    part.shown = restored ?? (factory ? [...others, path] : []);
    if (!restored && factory) part.wanted.set(path, { factory, shown: part.shown });
    else if (!part.shown.includes(path)) part.wanted.delete(path);
    part.last = path;
    return set(factory);
  };
  return part;
}

function bound({ uiContext: ui }) {
  if (probe.scene !== "start") return;
  const [editor] = Object.entries(SINGLE_PARTS).map(([setter, what]) => watchPart(ui, setter, what));
  const { getEditorComponent } = ui;
  if (!getEditorComponent) return;
  ui.getEditorComponent = () => {
    editor.readers.add(probe.caller() || probe.actor());
    return getEditorComponent();
  };
}

// Pi keeps the last result of these events whole, so even an empty one discards a summary.
observers.push(({ path, event: name }, event) => {
  if (name !== "session_before_compact" && name !== "session_before_tree") return undefined;
  return (result) => {
    if (!result || result.cancel) return;
    if (decided?.event === event && decided.path !== path) {
      probe.note("overwritten", { what: "summary", loser: decided.path, winner: path, event: name });
    }
    decided = result.compaction || result.summary ? { event, path } : undefined;
  };
});

observers.push(({ path, event: name, scene }, event) => {
  if (name !== "before_agent_start" || scene !== "first-prompt") return undefined;
  const given = new Set(linesOf(event.systemPrompt));
  return (result) => {
    const made = new Set(linesOf(result?.systemPrompt ?? event.systemPrompt)), text = [...made].join("\n");
    for (const { path: loser, lines } of additions.filter((addition) => addition.path !== path)) {
      const isGone = lines.some((line) => given.has(line)) && !lines.some((line) => text.includes(line));
      if (isGone) probe.note("overwritten", { what: "system prompt", loser, winner: path, event: name });
    }
    additions.push({ path, lines: [...made].filter((line) => line.trim() && !given.has(line)) });
  };
});

// Only now is it known what stayed: an extension may take a part for a while, and give it back.
function settled() {
  for (const [what, { shown, wanted, last: winner }] of screen) {
    for (const loser of wanted.keys()) {
      if (loser && winner && !shown.includes(loser)) probe.note("overwritten", { what, loser, winner });
    }
  }
}

module.exports = { bound, settled };
