// A request taken apart, whatever its format: a payload as hooks get it, a body, or Pi's context.
const { declaredTools, listOf } = require("./formats.cjs");

// These move from one request to the next, and are no part of what a provider caches.
const PASSING_KEYS = ["cache_control", "cachePoint", "timestamp"];

const isSystem = (item) => item?.role === "system" || item?.role === "developer";
const itemsIn = (request) => listOf(request?.messages ?? request?.input ?? request?.contents);

function stringsIn(value) {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value ? Object.values(value).flatMap(stringsIn) : [];
}

// A text and a list of that one text mean the same, and Pi writes either.
function asCached(item) {
  return JSON.stringify(item, (key, value) => {
    if (PASSING_KEYS.includes(key)) return undefined;
    if (key !== "content") return value;
    return typeof value === "string" ? [{ type: "text", text: value }] : listOf(value).filter((block) => !block?.cachePoint);
  }) ?? "";
}

function linesOf(prompt) {
  if (typeof prompt === "string") return prompt.split("\n");
  return Array.isArray(prompt) ? prompt.flatMap(linesOf)
    : prompt ? linesOf(prompt.text ?? prompt.content ?? prompt.parts) : [];
}

// In the order in which providers cache them. Each is a list of texts.
function partsOf(request) {
  const items = itemsIn(request);
  const leading = items.findIndex((item) => !isSystem(item));
  const messages = leading < 0 ? [] : items.slice(leading);
  const { system, systemPrompt, instructions, systemInstruction, config } = request ?? {};
  return {
    tools: listOf(request?.tools ?? config?.tools ?? request?.toolConfig?.tools).map(asCached),
    system: linesOf([system, systemPrompt, instructions, systemInstruction, config?.systemInstruction,
      items.slice(0, items.length - messages.length)]),
    messages: messages.map(asCached),
  };
}

// Where a provider caches only up to a marker: how many messages each marker covers.
function markedCounts(request) {
  const messages = itemsIn(request).filter((item, index, all) => !all.slice(0, index + 1).every(isSystem));
  const isMarked = (item) => [item, ...listOf(item?.content)].some((block) => block?.cache_control || block?.cachePoint);
  return messages.flatMap((item, index) => isMarked(item) ? [index + 1] : []);
}

function stepOf(block) {
  const { type, toolUse, toolResult, functionCall, functionResponse } = block ?? {};
  if (type === "tool_use") return { call: block.id, name: block.name };
  if (type === "tool_result") return { result: block.tool_use_id };
  if (/^(function|custom_tool)_call$/.test(type)) return { call: block.call_id, name: block.name };
  if (/^(function|custom_tool)_call_output$/.test(type)) return { result: block.call_id };
  if (toolUse) return { call: toolUse.toolUseId, name: toolUse.name };
  if (toolResult) return { result: toolResult.toolUseId };
  if (functionCall) return { call: functionCall.id ?? functionCall.name, name: functionCall.name };
  if (functionResponse) return { result: functionResponse.id ?? functionResponse.name };
  return block?.role === "tool" ? { result: block.tool_call_id ?? block.toolCallId } : undefined;
}

function stepsOf(item) {
  const calls = listOf(item?.tool_calls ?? item?.toolCalls)
    .map((call) => ({ call: call?.id, name: (call?.function ?? call?.custom)?.name }));
  return [...calls, ...[item, ...listOf(item?.content ?? item?.parts)].map(stepOf).filter(Boolean)];
}

// All that providers have rules about: the tools, and the order of calls and results.
function outlineOf(request) {
  const items = itemsIn(request);
  const tools = declaredTools(request).filter(({ isFunction }) => isFunction)
    .map(({ name, description, schema }) => ({ name, description, schema }));
  return { tools, steps: items.flatMap(stepsOf), has_messages: items.length > 0 };
}

module.exports = { asCached, linesOf, markedCounts, outlineOf, partsOf, stringsIn };
