// How many characters each extension adds to the first request.
const { declaredTools, listOf } = require("./formats.cjs");
const { observers } = require("./marks.cjs");
const probe = require("./state.cjs");
const { requestObservers } = require("./transport.cjs");

const { textOf } = probe;
const sizes = (probe.answer.sizes = { tools: {}, text: {} });

const add = (kind, path, chars) => { sizes[kind][path] = (sizes[kind][path] ?? 0) + chars; };
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const charsOfMessages = (messages) => sum(listOf(messages).map((message) => textOf(message?.content).length));
const charsOfPayload = (payload) => JSON.stringify({ ...payload, tools: undefined }).length;

// The size of the text that a handler can change in each event. Without a result: as it was given it.
const TEXT_IN = {
  input: (event, result) => String(result?.text ?? event.text).length,
  before_agent_start: (event, result) =>
    String(result?.systemPrompt ?? event.systemPrompt).length + charsOfMessages([result?.message]),
  context: (event, result) => charsOfMessages(result?.messages ?? event.messages),
  context_with_system: (event, result) => charsOfMessages(result?.messages ?? event.messages),
  before_provider_request: (event, result) => charsOfPayload(result ?? event.payload),
};

observers.push(({ path, event: name, phase }, event) => {
  if (phase !== "prompt" || "total" in sizes || !TEXT_IN[name]) return undefined;
  const before = TEXT_IN[name](event);
  return (result) => {
    add("text", path, TEXT_IN[name](event, result) - before);
  };
});

// The first claim on a name is the one that counts.
const ownerOf = (name) => probe.loaded?.extensions.find(({ tools }) => tools.has(name));

requestObservers.push(({ context, body, text }) => {
  if ("total" in sizes || !body) return;
  const system = context.systemPrompt ?? probe.ai.getCurrentSystemPrompt?.(context.messages) ?? "";
  sizes.total = text.length;
  for (const { name, declared } of declaredTools(body)) {
    const chars = JSON.stringify(declared).length;
    const owner = ownerOf(name);
    if (!owner) continue;
    add("tools", owner.path, chars);
    const { promptSnippet, promptGuidelines } = owner.tools.get(name).definition;
    const lines = [promptSnippet, ...listOf(promptGuidelines)].map((line) => String(line ?? "").trim());
    add("text", owner.path, sum(lines.filter((line) => system.includes(line)).map((line) => line.length)));
  }
});
