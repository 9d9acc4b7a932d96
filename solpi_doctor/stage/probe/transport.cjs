// The model's side. Pi's own provider code builds each request, and the doctor's script answers it
// in this process. No request gets a socket.
const { AsyncLocalStorage } = require("node:async_hooks");
const { Socket } = require("node:net");
const channel = require("./channel.cjs");
const { ANSWERED_APIS, readModelRequest } = require("./formats.cjs");
const { stringsIn } = require("./request_shape.cjs");
const probe = require("./state.cjs");

// Pi's own code for these builds a payload, but sends it in a way that cannot be answered here.
const PAYLOAD_ONLY_APIS = ["bedrock-converse-stream", "google-vertex", "google-interactions", "pi-messages"];
const REFUSAL = `${probe.NAME} lets no request reach a real model`;
// The request that Pi is making: its model, context and options, and how far it has come.
const current = new AsyncLocalStorage();
// Each is called with a request of the session's own, as its model would get it.
const requestObservers = [];

function messagesOf({ context, body }) {
  if (!context) return [{ role: "user", text: stringsIn(body).join("\n") }];
  return context.messages.filter(({ role }) => role !== "system").map(({ role, content, toolCallId, isError }) =>
    ({ role, text: probe.textOf(content), toolCallId: probe.callId(toolCallId), isError }));
}

// `extent` says how much of the request there is: its "body", its "payload", or only Pi's "context".
async function scriptedReply(request, extent) {
  const { model, body, text, isMain, asker, options } = request;
  request.isAnswered = true;
  if (isMain) requestObservers.forEach((observe) => observe(request));
  const { provider, id, api } = model ?? {};
  const reply = await channel.ask("request", { kind: isMain ? "main" : "side", scene: probe.scene,
    model: model && { provider, id, api }, extent, body, chars: text?.length, messages: messagesOf(request) });
  if (isMain) probe.beforeReply(reply);
  else if (asker !== undefined && !reply.is_apt) probe.noteBy(asker, "lacked", { what: "a real model" });
  options?.signal?.throwIfAborted();
  return reply;
}

function replaceFetch() {
  const { fetch: real } = globalThis;
  globalThis.fetch = async function fetch(input, init) {
    const request = current.getStore() ?? { asker: probe.caller() ?? probe.actor() ?? "" };
    const sent = await readModelRequest(input, init);
    if (!sent) return real(input, init);
    init?.signal?.throwIfAborted();
    // A request that continues one of Anthropic's threads leaves out what the server has kept.
    if (!request.body || sent.body.thread?.type !== "continue") Object.assign(request, sent);
    return sent.respond(await scriptedReply(request, "body"));
  };
}

// The reply then comes without the provider's code.
function cutOff(request) {
  request.isCutOff = true;
  return new Error(REFUSAL);
}

// Whatever else Pi's provider code or an extension's `fetch` may try, also with --no-sandbox.
function refuseSockets() {
  Socket.prototype.connect = new Proxy(Socket.prototype.connect, {
    apply(connect, socket, given) {
      const request = current.getStore();
      if (!request || request.isAnswered) return Reflect.apply(connect, socket, given);
      throw cutOff(request);
    },
  });
  // Codex is tried over a WebSocket first, also when an extension calls it directly.
  globalThis.WebSocket = new Proxy(globalThis.WebSocket, {
    construct(original, given, target) {
      if (String(given[0]).endsWith("/responses")) throw new Error(REFUSAL);
      return Reflect.construct(original, given, target);
    },
  });
}

function lastEvent(model, { text = "", calls = [], tokens = 0, error, isAborted }) {
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
  const reason = error ? (isAborted ? "aborted" : "error") : calls.length ? "toolUse" : "stop";
  const message = {
    role: "assistant", api: model.api, provider: model.provider, model: model.id, timestamp: Date.now(),
    content: [...text ? [{ type: "text", text }] : [], ...calls.map((call) => ({ type: "toolCall", ...call }))],
    usage: { input: tokens, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: tokens, cost },
    stopReason: reason, errorMessage: error,
  };
  return error ? { type: "error", reason, error: message } : { type: "done", reason, message };
}

// An extension's own provider code could send the request anywhere, so it is not run.
function isPisOwn(runtime, { provider, api }) {
  const registered = runtime.getRegisteredProviderConfig?.(provider);
  const isReplaced = (registered?.streamSimple && registered.api === api)
    || runtime.getRegisteredNativeProvider?.(provider);
  return !isReplaced && [...ANSWERED_APIS, ...PAYLOAD_ONLY_APIS].includes(api);
}

// Hooks run outside the request, since the sockets that they open are their own.
function withHooksWatched(request) {
  const { onPayload, onResponse } = request.options;
  return {
    ...request.options,
    transport: "sse",
    maxRetries: 0,
    onResponse: onResponse && ((...given) => current.exit(() => onResponse(...given))),
    async onPayload(payload, model) {
      const changed = await current.exit(() => onPayload?.(payload, model));
      request.body = changed ?? payload;
      request.text = JSON.stringify(request.body);
      if (!PAYLOAD_ONLY_APIS.includes(model.api)) return changed;
      throw cutOff(request);
    },
  };
}

async function* eventsOf(request, send) {
  const { model, options, isMain } = request;
  if (send) {
    for await (const event of current.run(request, () => send(model, request.context, withHooksWatched(request)))) {
      const hasFailed = event.type === "error" && !request.isAnswered && !options.signal?.aborted;
      if (hasFailed && request.isCutOff) break;
      if (hasFailed && isMain) {
        probe.note("request-failed", { scene: probe.scene, error: event.error.errorMessage });
      }
      yield event;
    }
    if (!request.isCutOff || request.isAnswered || options.signal?.aborted) return;
  }
  options.signal?.throwIfAborted();
  yield lastEvent(model, await scriptedReply(request, request.body ? "payload" : "context"));
}

function answering(runtime, provider, method, asker) {
  return (model, context, options = {}) => {
    const isMain = Boolean(options.onPayload) && options.sessionId === probe.session?.sessionId;
    const send = isPisOwn(runtime, model) && provider[method].bind(provider);
    const stream = probe.ai.createAssistantMessageEventStream();
    (async () => {
      try {
        for await (const event of eventsOf({ model, context, options, isMain, asker }, send)) stream.push(event);
      } catch (error) {
        stream.push(lastEvent(model, { error: String(error?.message ?? error), isAborted: options.signal?.aborted }));
      }
      stream.end();
    })();
    return stream;
  };
}

// Every request through Pi is prepared here, also one that an extension makes.
function watchRequests() {
  const runtime = probe.host.ModelRuntime.prototype;
  const { prepareRequest } = runtime;
  runtime.prepareRequest = async function (...given) {
    // Pi itself asks for a compaction's summary, even if an extension began that compaction.
    const isSummary = probe.session?.isCompacting && probe.running.at(-1)?.event !== "session_before_compact";
    const asker = isSummary ? undefined : probe.caller() ?? probe.actor();
    const prepared = await prepareRequest.apply(this, given);
    const standIns = ["stream", "streamSimple"].map((method) =>
      [method, { value: answering(this, prepared.provider, method, asker) }]);
    return { ...prepared, provider: Object.create(prepared.provider, Object.fromEntries(standIns)) };
  };
}

function install() {
  replaceFetch();
  refuseSockets();
  watchRequests();
}

module.exports = { install, requestObservers };
