// Pi does not say which handler did what. A mark on each side of every handler does: how long it
// took, whether it returned, and what it changed.
const probe = require("./state.cjs");

const { callId, textOf } = probe;
// Each is called as a handler is entered, with the mark, the event, the context and the handler. It
// may return a function, which is called with the handler's result.
const observers = [];
const watchedMaps = new WeakSet();
const ERROR = "error: ";
let marks = 0;

function ofMessages(messages) {
  const texts = { "": "" };
  for (const { role, toolCallId, isError, content } of Array.isArray(messages) ? messages : []) {
    if (role === "toolResult") texts[callId(toolCallId)] = `${isError ? ERROR : "result: "}${textOf(content)}`;
    else texts[""] += `${role} ${textOf(content).length}\n`;
  }
  return texts;
}

// What a handler can change in each event, as texts by tool call id. "" is the rest.
const CONTENTS = {
  tool_call: (event) => ({ [callId(event.toolCallId)]: JSON.stringify(event.input) }),
  tool_result: (event, result) => ofMessages([{ role: "toolResult", toolCallId: event.toolCallId,
    isError: result?.isError ?? event.isError, content: result?.content ?? event.content }]),
  message_end: (event, result) => ofMessages([result?.message ?? event.message]),
  context: (event, result) => ofMessages(result?.messages ?? event.messages),
  context_with_system: (event, result) => ofMessages(result?.messages ?? event.messages),
};

observers.push((mark, event) => {
  const before = CONTENTS[mark.event]?.(event);
  return (result) => {
    const effect = (kind, call, more) =>
      probe.note("effect", { ...mark, mark: mark.id, kind, call, ...more });
    if (mark.event === "tool_call" && result?.block) effect("blocked", callId(event.toolCallId));
    if (mark.event === "input" && result?.action === "handled") effect("blocked", "");
    if (mark.event === "session_before_compact" && result?.cancel) effect("cancelled", "");
    if (mark.event === "session_before_compact" && result?.compaction) effect("changed", "");
    const after = before && CONTENTS[mark.event](event, result);
    for (const call of new Set(Object.keys({ ...before, ...after }))) {
      const flipped = Boolean(before[call]?.startsWith(ERROR)) !== Boolean(after[call]?.startsWith(ERROR));
      if (before[call] !== after[call]) effect("changed", call, { flipped });
    }
  };
});

// An extension can put anything into an event. What an observer cannot read is Pi's to judge.
function unlessUnreadable(observe, ...given) {
  try {
    return observe(...given);
  } catch {
    return undefined;
  }
}

function marked(path, name, handler) {
  async function withMarks(event, ctx) {
    const mark = { id: ++marks, path, event: name, phase: probe.phase, scene: probe.scene };
    const afterwards = observers.map((observe) => unlessUnreadable(observe, mark, event, ctx, handler));
    probe.running.push(mark);
    probe.note("enter", mark);
    const start = performance.now();
    let result, error;
    try {
      return (result = await probe.began.run(mark, handler, event, ctx));
    } catch (thrown) {
      error = thrown instanceof Error ? thrown.message : String(thrown);
      // Pi fails the call and raises no error of the extension's, so only this tells.
      if (name === "tool_call") {
        const call = callId(event.toolCallId);
        probe.note("effect", { ...mark, mark: mark.id, kind: "changed", call, flipped: true });
      }
      throw thrown;
    } finally {
      const ms = performance.now() - start;
      afterwards.forEach((finish) => finish && unlessUnreadable(finish, result));
      probe.running.splice(probe.running.indexOf(mark), 1);
      probe.note("leave", { ...mark, ms, error });
    }
  }
  return Object.assign(withMarks, { original: handler });
}

function markList(path, name, handlers) {
  if (name === "project_trust") return handlers;
  handlers.forEach((handler, index) => {
    if (!handler.original) handlers[index] = marked(path, name, handler);
  });
  // Pi looks a handler up by itself to unsubscribe it.
  handlers.indexOf = (wanted) => handlers.findIndex((handler) => handler.original === wanted);
  return handlers;
}

function eachLoad() {
  for (const { path, handlers } of probe.loaded.extensions.slice(1)) {
    if (watchedMaps.has(handlers)) continue;
    watchedMaps.add(handlers);
    handlers.forEach((list, name) => markList(path, name, list));
    // Pi stores the list again whenever an extension subscribes, as SoL-Pi does in session_start.
    handlers.set = (name, list) => Map.prototype.set.call(handlers, name, markList(path, name, list));
  }
}

module.exports = { eachLoad, observers };
