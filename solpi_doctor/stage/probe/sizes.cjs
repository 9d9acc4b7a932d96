// What the first request is made of. Each size is in characters of its JSON body.
const { declaredTools, listOf } = require("./formats.cjs");
const { observers } = require("./marks.cjs");
const probe = require("./state.cjs");
const { requestObservers } = require("./transport.cjs");

const { textOf } = probe;
// Each part has a `kind`, a `path` if it has an owner or a file, and `chars`.
const sizes = (probe.answer.sizes = { parts: [] });
const sentMessages = [];

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const asJson = (text) => JSON.stringify(String(text ?? "")).slice(1, -1);
const ofMessages = (messages) => asJson(listOf(messages)
  .flatMap((message) => [textOf(message?.content), ...Object.values(message?.sections ?? {})]).join(""));

function* promptFiles(loader) {
  yield { kind: "system-prompt", path: loader.getSystemPromptSource?.()?.path, text: loader.getSystemPrompt() };
  for (const [at, text] of loader.getAppendSystemPrompt().entries()) {
    yield { kind: "system-prompt", path: loader.getAppendSystemPromptSources?.()[at]?.path, text };
  }
  for (const { path, content } of loader.getAgentsFiles().agentsFiles) yield { kind: "context-file", path, text: content };
  for (const skill of loader.getSkills().skills) {
    const [text] = / *<skill>.*<\/skill>\n/s.exec(probe.host.formatSkillsForPrompt([skill])) ?? [];
    yield { kind: "skills", path: skill.filePath, text };
  }
}

// Pi says a line once, however many tools bring it.
function toolLines() {
  const owners = new Map();
  for (const { path, tools } of probe.loaded.extensions) {
    for (const { definition: { promptSnippet, promptGuidelines } } of tools.values()) {
      for (const line of [promptSnippet, ...listOf(promptGuidelines)]) owners.set(String(line ?? "").trim(), path);
    }
  }
  return [...owners].map(([text, path]) => ({ kind: "tool-lines", path, text }));
}

// The texts whose source is known, of those that this JSON holds.
function knownTextsIn(json) {
  return [...promptFiles(probe.session.resourceLoader), ...toolLines(), ...sentMessages]
    .map(({ text, ...part }) => ({ part, text: asJson(text) }))
    .filter(({ text }) => text && json.includes(text))
    .map(({ part, text }) => ({ ...part, chars: text.length }));
}

// One that a hook has put into the payload is no tool of Pi's, and counts for that hook.
function toolsIn(payload) {
  const known = new Set(probe.session.getAllTools().map(({ name }) => name.toLowerCase()));
  // With a Claude login, Pi changes the case of its tools' names.
  return declaredTools(payload).filter(({ name }) => known.has(name.toLowerCase())).map(({ name, declared }) => {
    // The first claim on a name is the one that counts.
    const owner = probe.loaded.extensions.find(({ tools }) => tools.has(name) || tools.has(name.toLowerCase()));
    const isMcp = owner?.path === "builtin:mcp";
    const server = isMcp ? owner.tools.get(name)?.definition.namespace?.aliases?.[0] ?? /^mcp__(.+?)__/.exec(name)?.[1] : undefined;
    return { kind: server ? "mcp-server" : "tools", path: owner?.path, server, chars: JSON.stringify(declared).length };
  });
}

// What a handler can change in each event. Without a result: as it was given it.
const JSON_IN = {
  input: (event, result) => asJson(result?.text ?? event.text),
  before_agent_start: (event, result) =>
    asJson(result?.systemPrompt ?? event.systemPrompt) + ofMessages([result?.message]),
  context: (event, result) => ofMessages(result?.messages ?? event.messages),
  context_with_system: (event, result) => ofMessages(result?.messages ?? event.messages),
  before_provider_request: (event, result) => JSON.stringify(result ?? event.payload),
};

// A hook that drops a context file or a tool has added nothing, and that part is simply absent.
function unaccountedIn(json, event) {
  const tools = event === "before_provider_request" ? toolsIn(JSON.parse(json)) : [];
  return json.length - sum([...knownTextsIn(json), ...tools].map(({ chars }) => chars));
}

observers.push(({ path, event: name, phase }, event) => {
  if (phase !== "prompt" || "total" in sizes || !JSON_IN[name]) return undefined;
  const before = JSON_IN[name](event);
  return (result) => {
    const after = JSON_IN[name](event, result);
    if (after === before) return;
    sizes.parts.push({ kind: "hooks", path, chars: unaccountedIn(after, name) - unaccountedIn(before, name) });
  };
});

requestObservers.push(({ body, text }) => {
  if ("total" in sizes || !body) return;
  sizes.total = text.length;
  const tools = toolsIn(body);
  // A tool's line for the prompt often repeats its description.
  const rest = declaredTools(body).reduce((json, { declared }) => json.replace(JSON.stringify(declared), ""), JSON.stringify(body));
  sizes.parts.push(...knownTextsIn(rest), ...tools);
});

// pi.sendMessage, as from a session_start handler.
function bound() {
  const { session } = probe, send = session.sendCustomMessage;
  session.sendCustomMessage = function (message, ...rest) {
    const path = !("total" in sizes) && (probe.caller() ?? probe.actor());
    if (path) sentMessages.push({ kind: "hooks", path, text: textOf(message?.content) });
    return send.call(this, message, ...rest);
  };
}

module.exports = { bound };
