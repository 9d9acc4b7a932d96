// Who owns each tool, what the model is sent, and whose handler took a tool away.
const { declaredTools } = require("./formats.cjs");
const { observers } = require("./marks.cjs");
const probe = require("./state.cjs");
const { requestObservers } = require("./transport.cjs");

const { answer } = probe;
const hasThenRun = (schema) => Boolean(schema?.properties?.then_run);

// With a subscription's login, Anthropic gets Pi's tools under names that differ in case.
function pisName(sent) {
  const names = activeTools();
  return names.includes(sent) ? sent : names.find((name) => name.toLowerCase() === sent.toLowerCase()) ?? sent;
}

// Each tool in a provider's payload, and whether it has then_run.
function toolsIn(payload) {
  return Object.fromEntries(declaredTools(payload).map(({ name, schema }) => [pisName(name), hasThenRun(schema)]));
}

function activeTools() {
  try {
    return probe.pi.getActiveTools();
  } catch {
    // Pi refuses before the session has started, and after it has ended.
    return [];
  }
}

observers.push(({ path, event: name, phase }, event) => {
  if (phase === "later" || phase === "shutdown") return undefined;
  const handler = { path, event: name };
  const wereActive = activeTools();
  const wereSent = name === "before_provider_request" ? toolsIn(event.payload) : {};
  return (result) => {
    const active = activeTools();
    for (const tool of wereActive.filter((tool) => !active.includes(tool))) {
      answer.hiddenBy[tool] = handler;
      probe.note("hid", { ...handler, tool });
    }
    const sent = toolsIn(result ?? event.payload);
    for (const [tool, fused] of Object.entries(wereSent)) {
      if (!(tool in sent)) answer.hiddenBy[tool] = handler;
      else if (fused && !sent[tool]) answer.strippedBy[tool] = handler;
    }
  };
});

function recordExtensions() {
  if (!probe.loaded) return;
  answer.loadErrors = probe.loaded.errors;
  answer.extensions = probe.loaded.extensions.map(({ path, tools, handlers }) => ({
    path,
    tools: [...tools.keys()],
    tools_without_code: [...tools].filter(([, { definition }]) => typeof definition?.execute !== "function").map(([name]) => name),
    hooks: [...handlers].filter(([, list]) => list.length).map(([event]) => event),
  }));
}

function recordTools() {
  const active = activeTools();
  answer.tools = probe.pi.getAllTools().map(({ name, parameters, sourceInfo }) => ({
    name,
    owner: sourceInfo?.source === "builtin" ? null : sourceInfo?.path,
    active: active.includes(name),
    thenRun: hasThenRun(parameters),
  }));
  recordExtensions();
}

// A tool counts as sent only if every request of the first prompts had it.
requestObservers.push(({ body, context }) => {
  if (probe.phase === "later" || probe.phase === "shutdown") return;
  const sent = toolsIn(body ?? { tools: context.tools ?? probe.ai.getCurrentTools?.(context.messages) });
  if (!answer.sent) recordTools();
  answer.sent = Object.fromEntries(Object.entries(answer.sent ?? sent)
    .filter(([name]) => name in sent).map(([name, fused]) => [name, fused && sent[name]]));
  probe.save();
});

module.exports = {
  loaded: recordExtensions,
  ready: recordTools,
  exiting: () => answer.sent || recordExtensions(),
};
