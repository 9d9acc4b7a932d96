// The scripted model. Each request is handed to the doctor through an RPC dialog, and the doctor's
// answer is the model's reply. No request reaches any other model.
const { observers } = require("./marks.cjs");
const probe = require("./state.cjs");
const { recordRequest } = require("./tools.cjs");

const { NAME, answer, textOf } = probe;
const ADDRESS = `${NAME}://in-process`;
let isCompacting = false;
const isScripted = (model) => model?.baseUrl === ADDRESS;

// Payload hooks are written for one provider's format, so they get that of the user's model.
function payloadOf(model, tools, messages) {
  const api = probe.usersModel?.api;
  const isResponses = api?.endsWith("-responses");
  const declare = ({ name, description, parameters }) => {
    if (api === "anthropic-messages") return { name, description, input_schema: parameters };
    if (isResponses) return { type: "function", name, description, parameters };
    return { type: "function", function: { name, description, parameters } };
  };
  const turns = messages.map(({ role, text }) => ({ role, content: text }));
  const key = isResponses ? "input" : "messages";
  const id = probe.usersModel?.id ?? model.id;
  return JSON.parse(JSON.stringify({ model: id, [key]: turns, tools: tools.map(declare) }));
}

// An extension may pick tools by model, so it is shown the name and the api of the user's. The
// address stays the scripted model's, which keeps any request in this process.
observers.push(({ event }, _event, ctx) => {
  const actual = ctx && Object.getOwnPropertyDescriptor(ctx, "model");
  if (!actual?.get || !actual.configurable || event === "session_before_compact") return;
  const get = () => {
    const model = actual.get.call(ctx);
    if (!probe.usersModel) return model;
    if (probe.phase === "start") return probe.usersModel;
    const { provider, id, name, api } = probe.usersModel;
    return isScripted(model) ? { ...model, provider, id, name, api } : model;
  };
  Object.defineProperty(ctx, "model", { get });
});

function refuse(model) {
  answer.refused = `${model?.provider}/${model?.id}`;
  probe.noteBy(probe.running.at(-1)?.path, "lacked", { what: "a real model" });
  probe.save();
}

// Every request, also one that an extension makes itself, is prepared here before it connects.
function refuseOtherModels(registry) {
  const { runtime } = registry;
  const prepare = runtime?.prepareRequest;
  if (!prepare) return;
  runtime.prepareRequest = function (model, ...rest) {
    if (model.provider === NAME) return prepare.call(this, model, ...rest);
    if (isScripted(model)) return prepare.call(this, registry.find(NAME, "main"), ...rest);
    refuse(model);
    return Promise.reject(new Error(`${NAME} lets no request reach a real model`));
  };
}

// Pi itself asks for a compaction's summary, while the handler that began it is still waiting.
function isAskedByAnExtension() {
  const handler = probe.running.at(-1);
  return handler && (!isCompacting || handler.event === "session_before_compact");
}

async function reply(model, context, options) {
  const messages = context.messages.filter(({ role }) => role !== "system")
    .map(({ role, content, toolCallId, isError }) =>
      ({ role, text: textOf(content), toolCallId, isError }));
  const isMain = model.id === "main" && Boolean(options?.onPayload);
  if (isMain) {
    const tools = context.tools ?? probe.ai.getCurrentTools?.(context.messages) ?? [];
    const payload = payloadOf(model, tools, messages);
    const final = (await options.onPayload(payload, model)) ?? payload;
    if (options.signal?.aborted) return undefined;
    probe.onRequest?.(context, final);
    recordRequest(final);
    probe.note("request");
  } else if (model.id === "main" && isAskedByAnExtension()) {
    // The scripted reply is not what the extension hoped for.
    probe.noteBy(probe.running.at(-1).path, "lacked", { what: "a real model" });
  }
  if (options?.signal?.aborted) return undefined;
  const kind = isMain ? "main" : model.id === "reducer" ? "reducer" : "side";
  return JSON.parse(await probe.askDoctor(NAME, JSON.stringify({ kind, messages })));
}

function streamReply(model, context, options) {
  const stream = probe.ai.createAssistantMessageEventStream();
  const finish = (stopReason, content, tokens, errorMessage) => {
    const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
    const usage = { input: tokens, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: tokens, cost };
    const message = { role: "assistant", api: model.api, provider: model.provider, model: model.id,
      content, usage, stopReason, errorMessage, timestamp: Date.now() };
    stream.push(errorMessage ? { type: "error", reason: stopReason, error: message }
      : { type: "done", reason: stopReason, message });
    stream.end();
  };
  reply(model, context, options).then((scripted) => {
    if (!scripted) return finish("aborted", [], 0, "This operation was aborted");
    const calls = scripted.calls.map((call) => ({ type: "toolCall", ...call }));
    const text = scripted.text ? [{ type: "text", text: scripted.text }] : [];
    finish(calls.length ? "toolUse" : "stop", [...text, ...calls], scripted.tokens);
  }).catch((error) => finish("error", [], 0, String(error)));
  return stream;
}

// Presence only: the key getters can run commands and refresh tokens.
function routeOf(registry, [provider, model]) {
  const found = registry.find(provider, model);
  return {
    model_known: Boolean(found),
    has_credentials: Boolean(registry.getProviderAuthStatus(provider)?.configured
      || (found && registry.hasConfiguredAuth(found))),
    from_extension: Boolean(registry.getRegisteredProviderIds?.().includes(provider)),
  };
}

function load() {
  const model = (id) => ({ id, name: id, reasoning: false, input: ["text"], contextWindow: 200000,
    maxTokens: 8192, cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 } });
  probe.pi.registerProvider(NAME, {
    api: NAME,
    apiKey: "none",
    baseUrl: ADDRESS,
    models: [model("main"), model("reducer")],
    streamSimple: streamReply,
  });
  probe.pi.on("session_before_compact", () => { isCompacting = true; });
  probe.pi.on("agent_start", () => { isCompacting = false; });
  probe.pi.on("before_provider_request", (_event, ctx) => {
    if (isScripted(ctx.model)) return;
    refuse(ctx.model);
    ctx.abort();
  });
}

async function ready(ctx) {
  const { pi } = probe;
  if (!isScripted(ctx.model)) probe.usersModel ??= ctx.model;
  answer.route = routeOf(ctx.modelRegistry, probe.plan.route);
  probe.save();
  // What an extension picked for the user's model must stay.
  const active = pi.getActiveTools();
  await pi.setModel(ctx.modelRegistry.find(NAME, "main"));
  if (String(active) !== String(pi.getActiveTools())) pi.setActiveTools(active);
}

module.exports = { load, ready, sessionStart: (ctx) => refuseOtherModels(ctx.modelRegistry) };
