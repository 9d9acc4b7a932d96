// An author's own calls: what each gave, and whether its renderers could draw that.
const { realpathSync } = require("node:fs");
const probe = require("./state.cjs");

let seen;

function bound({ uiContext: ui }) {
  const { notify } = ui;
  ui.notify = (message, type) => {
    seen?.texts.push(String(message));
    if (seen?.isCommand && type === "error") seen.error = String(message);
    return notify(message, type);
  };
}

function shapeFault(result) {
  if (!Array.isArray(result?.content)) return 'has no "content" list';
  const isSound = (block) => block?.type === "text" ? typeof block.text === "string"
    : block?.type === "image" && typeof block.data === "string" && typeof block.mimeType === "string";
  return result.content.every(isSound) ? undefined : 'has "content" that is neither text nor an image';
}

// Pi draws its own fallback when a renderer throws. Only the last try counts, since the first
// ones get arguments that are still streaming.
function watchRenderer(definition, name) {
  const render = definition[name];
  if (!render) return;
  definition[name] = function (...given) {
    const key = `${name}${given.at(-1)?.expanded ? ", expanded," : ""}`;
    try {
      delete seen?.renderers[key];
      return render.apply(this, given);
    } catch (error) {
      if (seen) seen.renderers[key] = String(error?.message ?? error);
      throw error;
    }
  };
}

function watchTool(definition) {
  const { execute, renderCall, renderResult } = definition;
  watchRenderer(definition, "renderCall");
  watchRenderer(definition, "renderResult");
  definition.execute = async function (...given) {
    const result = await execute.apply(this, given);
    // At once, since such a result can end Pi.
    const fault = shapeFault(result);
    if (fault) probe.note("misshapen", { number: seen?.number, fault });
    return result;
  };
  return () => Object.assign(definition, { execute, renderCall, renderResult });
}

function watchCommand(command) {
  const { handler } = command;
  command.handler = async (...given) => {
    try {
      await handler(...given);
    } catch (error) {
      seen.error = String(error?.message ?? error);
      seen.texts.push(seen.error);
    }
    seen.hasRun = true;
  };
  return () => { command.handler = handler; };
}

function onEvent({ type, toolName, result, isError, message }, tool) {
  if (type === "tool_execution_end" && toolName === tool && !seen.hasRun) {
    const text = probe.textOf(result?.content);
    seen.hasRun = true;
    seen.texts.push(text);
    if (isError) seen.error = text;
  }
  if (type === "message_end" && seen.isCommand && message.role !== "assistant") seen.texts.push(probe.textOf(message.content));
}

// Only what the candidate owns is called: the file may be a stranger's.
function owned(files, kind, name) {
  const claimants = probe.loaded?.extensions.filter((extension) => extension[kind].has(name)) ?? [];
  const isOwn = ({ path }) => !path.startsWith("<") && !path.startsWith("builtin:") && files.includes(realpathSync(path));
  const counting = kind === "tools" ? claimants.slice(0, 1) : claimants;
  return counting.length && counting.every(isOwn) ? claimants[0][kind].get(name) : undefined;
}

// `make` has the call made, and `draw` has Pi draw the screen.
async function watchCall({ number, files, tool, command }, make, draw) {
  const found = tool ? owned(files, "tools", tool) : owned(files, "commands", command.slice(1).split(/\s/)[0]);
  if (!found) return probe.note("called", { number, isAbsent: true });
  seen = { number, isCommand: !tool, texts: [], renderers: {} };
  probe.note("calling", { number });
  const active = probe.pi.getActiveTools();
  const isOff = tool && !active.includes(tool);
  if (isOff) probe.pi.setActiveTools([...active, tool]);
  const restore = tool ? watchTool(found.definition) : watchCommand(found);
  const unsubscribe = probe.session.subscribe((event) => onEvent(event, tool));
  try {
    await make();
    for (const isExpanded of [true, false]) {
      probe.bindings.uiContext.setToolsExpanded(isExpanded);
      await draw();
    }
    return probe.note("called", seen);
  } finally {
    unsubscribe();
    restore();
    if (isOff) probe.pi.setActiveTools(active);
    seen = undefined;
  }
}

module.exports = { bound, watchCall };
