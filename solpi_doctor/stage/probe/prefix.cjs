// Whether each request begins with the one before, as a prompt cache needs, and whose doing it is if not.
const { listOf } = require("./formats.cjs");
const { observers } = require("./marks.cjs");
const { asCached, linesOf, markedCounts, partsOf } = require("./request_shape.cjs");
const probe = require("./state.cjs");
const { requestObservers } = require("./transport.cjs");

const ofMessages = (event, result) => ({ messages: listOf(result?.messages ?? event.messages).map(asCached) });
// What a handler is given of the request, or with its result what it makes of that.
const VIEWS = {
  before_agent_start: (event, result) => ({ system: linesOf(result?.systemPrompt ?? event.systemPrompt) }),
  context: ofMessages,
  context_with_system: ofMessages,
  before_provider_request: (event, result) => partsOf(result ?? event.payload),
};
const sizeOf = (texts) => texts.reduce((sum, text) => sum + text.length + 1, 0);
const lastRuns = new WeakMap();
// The handlers that have treated a part differently since the last request.
let suspects = [];
let previous, cachedCounts = [];

function sharedCount(earlier, later) {
  const index = earlier.findIndex((text, at) => text !== later[at]);
  return index < 0 ? earlier.length : index;
}

function contribution({ given, made }) {
  const [had, has] = [new Set(given), new Set(made)];
  return JSON.stringify([made.filter((text) => !had.has(text)), given.filter((text) => !has.has(text))]);
}

// Messages may grow. A handler is at fault if less of its output stays than of its input.
function isUnsettling(part, earlier, now) {
  const lost = (side) => earlier[side].length - sharedCount(earlier[side], now[side]);
  return part === "messages" ? lost("made") > lost("given") : contribution(earlier) !== contribution(now);
}

observers.push(({ path, event: name, phase }, event, _ctx, handler) => {
  if (phase !== "prompt" || !VIEWS[name]) return undefined;
  const given = VIEWS[name](event);
  return (result) => {
    const made = VIEWS[name](event, result), earlier = lastRuns.get(handler);
    lastRuns.set(handler, { given, made });
    for (const part of earlier ? Object.keys(made) : []) {
      const of = (run) => ({ given: run.given[part], made: run.made[part] });
      if (isUnsettling(part, of(earlier), of({ given, made }))) suspects.push({ path, event: name, part });
    }
  };
});

// Tools are changed through Pi's API, from any handler.
function sessionStart() {
  const { runtime } = probe.loaded;
  for (const method of ["setActiveTools", "refreshTools"].filter((name) => runtime[name])) {
    const original = runtime[method];
    runtime[method] = (...given) => {
      const { path, event } = probe.began.getStore() ?? {};
      if (path) suspects.push({ path, event, part: "tools" });
      return original(...given);
    };
  }
}

function firstChange(earlier, later) {
  for (const [part, texts] of Object.entries(earlier)) {
    const index = sharedCount(texts, later[part]);
    if (index < texts.length || (part !== "messages" && index < later[part].length)) return { part, index };
  }
  return undefined;
}

// In characters. With markers, a provider has only what an earlier request marked.
function stillCached({ tools, system, messages }, { part, index }, hasMarkers) {
  if (part === "tools") return hasMarkers ? 0 : sizeOf(tools.slice(0, index));
  if (part === "system") return sizeOf(tools) + (hasMarkers ? 0 : sizeOf(system.slice(0, index)));
  const count = hasMarkers ? Math.max(0, ...cachedCounts) : index;
  return sizeOf([...tools, ...system, ...messages.slice(0, count)]);
}

requestObservers.push(({ body, context, model }) => {
  if (probe.phase !== "prompt") return;
  const parts = partsOf(body ?? context), markers = markedCounts(body);
  const isComparable = previous?.model === model.id && previous.compactions === probe.compactions;
  const change = isComparable && firstChange(previous.parts, parts);
  if (change) {
    cachedCounts = cachedCounts.filter((count) => change.part === "messages" && count <= change.index);
    const cached = stillCached(previous.parts, change, markers.length > 0);
    const by = suspects.filter(({ part }) => part === change.part);
    probe.note("prefix", { scene: probe.scene, isExtra: probe.isExtraPrompt, ...change, cached,
      chars: sizeOf(Object.values(previous.parts).flat()),
      // Pi 1.x keeps the system prompt among the messages that hooks get, and may send a change there.
      by: by.length ? by : suspects });
  }
  cachedCounts.push(...markers);
  previous = { parts, model: model.id, compactions: probe.compactions };
  suspects = [];
});

module.exports = { sessionStart, SHAPING_EVENTS: Object.keys(VIEWS) };
