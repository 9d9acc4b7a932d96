// What the doctor needs to hold each request against its provider's rules, and to say who broke one.
const { observers } = require("./marks.cjs");
const { asCached, outlineOf } = require("./request_shape.cjs");
const probe = require("./state.cjs");
const { requestObservers } = require("./transport.cjs");

// Since the last request: the context handlers that changed it, and each payload hook's work.
let contextChangers = [], hooked = [];
let lastTools;

observers.push(({ path, event: name }, event) => {
  if (name === "context" || name === "context_with_system") {
    const orderOf = (messages) => asCached(Array.isArray(messages) && messages.map((message) =>
      [message?.role, message?.toolCallId, Array.isArray(message?.content) && message.content.map((block) => block?.id)]));
    const before = orderOf(event.messages);
    return (result) => orderOf(result?.messages ?? event.messages) === before || contextChangers.push({ path, event: name });
  }
  if (name !== "before_provider_request") return undefined;
  const given = JSON.stringify(outlineOf(event.payload));
  return (result) => {
    const isChanged = JSON.stringify(outlineOf(result ?? event.payload)) !== given;
    if (isChanged) hooked.push({ path, event: name, given: JSON.parse(given) });
  };
});

requestObservers.push(({ body, model }) => {
  if (body !== undefined) {
    const { tools, ...rest } = outlineOf(body);
    // Most requests have the tools of the one before, which need not be judged again.
    const isNew = lastTools !== (lastTools = JSON.stringify([model.provider, model.baseUrl, tools]));
    probe.note("outline", { scene: probe.scene, provider: model.provider, host: URL.parse(model.baseUrl)?.hostname,
      sent: { ...rest, tools: isNew ? tools : undefined }, hooked, contextChangers });
  }
  [contextChangers, hooked] = [[], []];
});

// As their owners wrote them, before any provider's code.
function ready() {
  const active = probe.pi.getActiveTools();
  const tools = probe.pi.getAllTools().filter(({ name }) => active.includes(name));
  probe.note("declared", { tools: tools.map(({ name, description, parameters }) => ({ name, description, schema: parameters })) });
}

module.exports = { ready };
