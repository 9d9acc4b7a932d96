// A scripted reply as each provider would send it, and the tools that a request declares.
const zlib = require("node:zlib");

const argumentsOf = (call) => JSON.stringify(call.arguments);

// Each format gives a reply whole, and as the events of a stream.
function anthropic({ text, calls, tokens }, { model }) {
  const content = [
    ...text ? [{ type: "text", text }] : [],
    ...calls.map(({ id, name, arguments: input }) => ({ type: "tool_use", id, name, input })),
  ];
  const ending = { stop_reason: calls.length ? "tool_use" : "end_turn", stop_sequence: null };
  const usage = { input_tokens: tokens, output_tokens: 0 };
  const whole = { id: "msg_stage", type: "message", role: "assistant", model, content, usage, ...ending };
  const eventsOf = (block, index) => {
    const [empty, delta] = block.type === "text"
      ? [{ text: "" }, { type: "text_delta", text: block.text }]
      : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
    return [
      { type: "content_block_start", index, content_block: { ...block, ...empty } },
      { type: "content_block_delta", index, delta },
      { type: "content_block_stop", index },
    ];
  };
  const events = [
    { type: "message_start", message: { ...whole, content: [], stop_reason: null } },
    ...content.flatMap(eventsOf),
    { type: "message_delta", delta: ending, usage },
    { type: "message_stop" },
  ];
  return { whole, events };
}

// Mistral's is the same.
function chatCompletions({ text, calls, tokens }, { model }) {
  const asked = calls.map((call, index) =>
    ({ index, id: call.id, type: "function", function: { name: call.name, arguments: argumentsOf(call) } }));
  const message = { role: "assistant", content: text, ...calls.length && { tool_calls: asked } };
  const choice = { index: 0, finish_reason: calls.length ? "tool_calls" : "stop" };
  const shared = { id: "stage", model, usage: { prompt_tokens: tokens, completion_tokens: 0, total_tokens: tokens } };
  return {
    whole: { ...shared, object: "chat.completion", choices: [{ ...choice, message }] },
    events: [{ ...shared, object: "chat.completion.chunk", choices: [{ ...choice, delta: message }] }, "[DONE]"],
  };
}

let responseCount = 0;

// Codex's and Azure's are the same.
function responses({ text, calls, tokens }, { model }) {
  const number = ++responseCount;
  const said = { type: "output_text", text, annotations: [] };
  const output = [
    ...text ? [{ type: "message", id: `msg_${number}`, role: "assistant", status: "completed", content: [said] }] : [],
    ...calls.map((call) =>
      ({ type: "function_call", id: `fc_${call.id}`, call_id: call.id, name: call.name, arguments: argumentsOf(call) })),
  ];
  const usage = { input_tokens: tokens, output_tokens: 0, total_tokens: tokens };
  const whole = { id: `resp_${number}`, object: "response", model, status: "completed", output, usage };
  const eventsOf = (item, index) => {
    const at = { output_index: index, item_id: item.id };
    const [empty, delta] = item.type === "message"
      ? [{ content: [] }, { type: "response.output_text.delta", content_index: 0, delta: text }]
      : [{ arguments: "" }, { type: "response.function_call_arguments.delta", delta: item.arguments }];
    return [
      { ...at, type: "response.output_item.added", item: { ...item, ...empty } },
      { ...at, ...delta },
      { ...at, type: "response.output_item.done", item },
    ];
  };
  const events = [
    { type: "response.created", response: { ...whole, status: "in_progress", output: [] } },
    ...output.flatMap(eventsOf),
    { type: "response.completed", response: whole },
  ];
  return { whole, events };
}

function gemini({ text, calls, tokens }) {
  const parts = [
    ...text ? [{ text }] : [],
    ...calls.map(({ id, name, arguments: args }) => ({ functionCall: { id, name, args } })),
  ];
  const whole = {
    candidates: [{ index: 0, content: { role: "model", parts }, finishReason: "STOP" }],
    usageMetadata: { promptTokenCount: tokens, candidatesTokenCount: 0, totalTokenCount: tokens },
  };
  return { whole, events: [whole] };
}

// By the end of the address's path.
const FORMATS = [
  [/\/messages$/, anthropic],
  [/\/chat\/completions$/, chatCompletions],
  [/\/responses$/, responses],
  [/:(streamG|g)enerateContent$/, gemini],
];

// The names that Pi gives to these formats.
const ANSWERED_APIS = ["anthropic-messages", "openai-completions", "mistral-conversations", "openai-responses",
  "azure-openai-responses", "openai-codex-responses", "google-generative-ai"];

function asEvent(event) {
  const name = event.type ? `event: ${event.type}\n` : "";
  return `${name}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`;
}

// Undefined for a request that is not to a model. `respond` turns a reply into its Response.
async function readModelRequest(input, init) {
  const path = URL.parse(input?.url ?? input)?.pathname ?? "";
  const [, format] = FORMATS.find(([ending]) => ending.test(path)) ?? [];
  if (!format) return undefined;
  let text, body;
  try {
    const headers = new Headers(init?.headers ?? input.headers);
    const bytes = Buffer.from(await (init?.body ? new Response(init.body) : input.clone()).arrayBuffer());
    text = String(headers.get("content-encoding") === "zstd" ? zlib.zstdDecompressSync(bytes) : bytes);
    body = JSON.parse(text);
  } catch {
    return undefined;
  }
  if (!(body?.model || body?.contents)) return undefined;
  const respond = (reply) => {
    const { whole, events } = format(reply, body);
    if (!body.stream && !path.includes(":stream")) return Response.json(whole);
    return new Response(events.map(asEvent).join(""), { headers: { "content-type": "text/event-stream" } });
  };
  return { text, body, respond };
}

const listOf = (value) => Array.isArray(value) ? value : [];

function described(declared) {
  const tool = declared?.function ?? declared?.toolSpec ?? declared?.custom ?? declared ?? {};
  const schema = tool.parameters ?? tool.input_schema ?? tool.parametersJsonSchema ?? tool.inputSchema?.json;
  // A provider's own tools, such as its web search, have a type of their own and no schema.
  const isFunction = [undefined, "function"].includes(declared?.type);
  return { name: tool.name, description: tool.description, schema, isFunction, declared };
}

// Of a payload as hooks get it, or of a request's body. `declared` is a tool as it stands there.
function declaredTools(payload) {
  const items = [...listOf(payload?.input), ...listOf(payload?.messages)];
  let tools = [payload, payload?.config, payload?.toolConfig, ...items]
    .flatMap((holder) => listOf(holder?.tools))
    .flatMap((entry) => entry?.functionDeclarations ?? entry?.tools ?? [entry])
    .map(described);
  // Anthropic is told of later changes within the conversation.
  for (const block of items.flatMap((item) => listOf(item?.content))) {
    if (block?.type !== "tool_addition" && block?.type !== "tool_removal") continue;
    const added = block.tool?.definition ? [described(block.tool.definition)] : [];
    tools = [...tools.filter(({ name }) => name !== (added[0] ?? block.tool)?.name), ...added];
  }
  return tools.filter(({ name }) => typeof name === "string");
}

module.exports = { ANSWERED_APIS, declaredTools, listOf, readModelRequest };
