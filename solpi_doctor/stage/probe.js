// Loaded first into the staged Pi. It records who owns what, and plays the model: each request is
// handed to the doctor through an RPC dialog, and the doctor's answer is the model's reply.
import { renameSync, writeFileSync } from "node:fs";
import * as ai from "@earendil-works/pi-ai";
import * as host from "@earendil-works/pi-coding-agent";

const NAME = "solpi-doctor";
const ANSWER = `${process.env.SOLPI_DOCTOR_STAGE}/answer.json`;
// In these an extension may pick tools by model, so it is shown the name of the user's.
const BEFORE_REQUEST = ["input", "before_agent_start", "agent_start", "turn_start", "context",
  "context_with_system", "before_provider_request"];

const answer = { version: host.VERSION, node: process.versions.node, hiddenBy: {}, strippedBy: {} };
let loaded, askDoctor, usersModel;

function save() {
  if (loaded) {
    answer.loadErrors = loaded.errors;
    answer.extensions = loaded.extensions.map((extension) => ({
      path: extension.path,
      tools: [...extension.tools.keys()],
      hooks: [...extension.handlers].filter(([, list]) => list.some((one) => !one.isMark))
        .map(([event]) => event),
    }));
  }
  writeFileSync(`${ANSWER}.part`, JSON.stringify(answer));
  renameSync(`${ANSWER}.part`, ANSWER);
}

const hasThenRun = (schema) => Boolean(schema?.properties?.then_run);

// Payload hooks are written for one provider's format, so they get that of the user's model.
function payloadOf(model, tools, messages) {
  const isResponses = usersModel?.api?.endsWith("-responses");
  const declare = ({ name, description, parameters }) => {
    if (usersModel?.api === "anthropic-messages") return { name, description, input_schema: parameters };
    if (isResponses) return { type: "function", name, description, parameters };
    return { type: "function", function: { name, description, parameters } };
  };
  const turns = messages.map(({ role, text }) => ({ role, content: text }));
  const key = isResponses ? "input" : "messages";
  return JSON.parse(JSON.stringify({ model: model.id, [key]: turns, tools: tools.map(declare) }));
}

function toolsIn(payload) {
  const tools = Array.isArray(payload?.tools) ? payload.tools : [];
  return Object.fromEntries(tools.map((tool) => tool?.function ?? tool ?? {})
    .map((tool) => [tool.name, hasThenRun(tool.parameters ?? tool.input_schema)]));
}

// Pi does not say who changed the tools. A mark on each side of an extension's handlers tells whose
// turn it was when they changed, or when Pi hung.
let lastActive, lastPayload;

function blame(pi, payload) {
  const active = pi.getActiveTools();
  const sent = payload && toolsIn(payload);
  if (answer.running) {
    for (const name of lastActive ?? []) {
      if (!active.includes(name)) answer.hiddenBy[name] = answer.running;
    }
    for (const [name, fused] of Object.entries((sent && lastPayload) ?? {})) {
      if (!(name in sent)) answer.hiddenBy[name] = answer.running;
      else if (fused && !sent[name]) answer.strippedBy[name] = answer.running;
    }
  }
  [lastActive, lastPayload, answer.running] = [active, sent, undefined];
}

// The scripted model under the user's model's name. Its `api` keeps any request in this process.
function disguiseModel(ctx) {
  const actual = Object.getOwnPropertyDescriptor(ctx, "model");
  if (!actual?.get || !actual.configurable) return;
  const get = () => {
    const model = actual.get.call(ctx);
    if (model?.provider !== NAME || !usersModel) return model;
    return { ...model, provider: usersModel.provider, id: usersModel.id, name: usersModel.name };
  };
  Object.defineProperty(ctx, "model", { get });
}

function markHandlers(pi) {
  for (const extension of loaded?.extensions.slice(1) ?? []) {
    for (const [event, handlers] of extension.handlers) {
      const isMarked = handlers[0]?.isMark && handlers.at(-1).isMark;
      if (isMarked || event === "project_trust") continue;
      const mark = (running) => Object.assign(({ payload }, ctx) => {
        if (running && BEFORE_REQUEST.includes(event)) disguiseModel(ctx);
        if (answer.sent) return;
        blame(pi, payload);
        answer.running = running;
        save();
      }, { isMark: true });
      const own = handlers.filter((handler) => !handler.isMark);
      extension.handlers.set(event, [mark({ path: extension.path, event }), ...own, mark()]);
    }
  }
}

function refuse(model) {
  answer.refused = `${model?.provider}/${model?.id}`;
  save();
}

// Every request, also one that an extension makes itself, is prepared here before it connects.
function refuseOtherModels(registry) {
  const { runtime } = registry;
  const prepare = runtime?.prepareRequest;
  if (!prepare) return;
  runtime.prepareRequest = function (model, ...rest) {
    if (model.provider === NAME) return prepare.call(this, model, ...rest);
    if (model.api === NAME) return prepare.call(this, registry.find(NAME, "main"), ...rest);
    refuse(model);
    return Promise.reject(new Error(`${NAME} lets no request reach a real model`));
  };
}

const textOf = (content) => typeof content === "string" ? content
  : (content ?? []).filter((block) => block.type === "text").map((block) => block.text).join("\n");

async function reply(pi, model, context, options) {
  const messages = context.messages.filter(({ role }) => role !== "system")
    .map(({ role, content, toolCallId, isError }) =>
      ({ role, text: textOf(content), toolCallId, isError }));
  const tools = context.tools ?? ai.getCurrentTools?.(context.messages) ?? [];
  const isMain = model.id === "main" && Boolean(options?.onPayload);
  let sent = {};
  if (isMain) {
    const payload = payloadOf(model, tools, messages);
    const final = (await options.onPayload(payload, model)) ?? payload;
    blame(pi, final);
    sent = toolsIn(final);
    if (!answer.sent) Object.assign(answer, { sent, ...registered(pi) });
    save();
  }
  if (options?.signal?.aborted) return undefined;
  const kind = isMain ? "main" : model.id === "reducer" ? "reducer" : "side";
  return JSON.parse(await askDoctor(NAME, JSON.stringify({ kind, messages, sent })));
}

function streamReply(pi, model, context, options) {
  const stream = ai.createAssistantMessageEventStream();
  const finish = (stopReason, content, tokens, errorMessage) => {
    const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
    const usage = { input: tokens, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: tokens, cost };
    const message = { role: "assistant", api: model.api, provider: model.provider, model: model.id,
      content, usage, stopReason, errorMessage, timestamp: Date.now() };
    stream.push(errorMessage ? { type: "error", reason: stopReason, error: message }
      : { type: "done", reason: stopReason, message });
    stream.end();
  };
  reply(pi, model, context, options).then((scripted) => {
    if (!scripted) return finish("aborted", [], 0, "This operation was aborted");
    const calls = scripted.calls.map((call) => ({ type: "toolCall", ...call }));
    const text = scripted.text ? [{ type: "text", text: scripted.text }] : [];
    finish(calls.length ? "toolUse" : "stop", [...text, ...calls], scripted.tokens);
  }).catch((error) => finish("error", [], 0, String(error)));
  return stream;
}

function registered(pi) {
  const active = pi.getActiveTools();
  const tools = pi.getAllTools().map(({ name, parameters, sourceInfo }) => ({
    name,
    owner: sourceInfo?.source === "builtin" ? null : sourceInfo?.path,
    active: active.includes(name),
    thenRun: hasThenRun(parameters),
  }));
  return { tools };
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

export default function probe(pi) {
  // Load order and losing claims have no public API; without this they are left unknown.
  const loader = host.DefaultResourceLoader?.prototype;
  const getExtensions = loader?.getExtensions;
  if (getExtensions) {
    loader.getExtensions = function () {
      loaded = getExtensions.call(this);
      markHandlers(pi);
      return loaded;
    };
  }
  process.on("exit", save);
  // Node leaves by itself only when Pi awaits something that can never happen.
  process.on("beforeExit", () => { answer.stalled = true; });
  save();

  const model = (id) => ({ id, name: id, reasoning: false, input: ["text"], contextWindow: 200000,
    maxTokens: 8192, cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 } });
  pi.registerProvider(NAME, {
    api: NAME,
    apiKey: "none",
    baseUrl: `${NAME}://in-process`,
    models: [model("main"), model("reducer")],
    streamSimple: (...request) => streamReply(pi, ...request),
  });

  pi.on("session_start", (_event, ctx) => {
    answer.trusted = ctx.isProjectTrusted();
    refuseOtherModels(ctx.modelRegistry);
    askDoctor ??= ctx.ui.input.bind(ctx.ui);
    // No one answers a dialog here, and one that is awaited at start-up ends Pi without a word.
    const decline = (value) => async () => value;
    Object.assign(ctx.ui, { confirm: decline(false), select: decline(), input: decline(),
      editor: decline() });
  });

  pi.on("before_provider_request", (_event, ctx) => {
    if (ctx.model?.api === NAME) return;
    refuse(ctx.model);
    ctx.abort();
  });

  // A command runs after every session_start, so it sees what SoL-Pi registered there.
  pi.registerCommand(NAME, {
    handler: async (route, ctx) => {
      blame(pi);
      markHandlers(pi);
      usersModel = ctx.model;
      Object.assign(answer, registered(pi), { route: routeOf(ctx.modelRegistry, JSON.parse(route)) });
      save();
      // An extension may pick tools by model. What it picked for the user's model must stay.
      const active = pi.getActiveTools();
      await pi.setModel(ctx.modelRegistry.find(NAME, "main"));
      if (String(active) !== String(pi.getActiveTools())) pi.setActiveTools(active);
    },
  });
}
