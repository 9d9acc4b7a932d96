// What the probe's modules share: the doctor's plan, and the two files that answer it.
const { AsyncLocalStorage } = require("node:async_hooks");
// A launcher may have dropped the guard's preload, and then this loads it.
const { compared, isWithin } = require("./guard/index.cjs");
const { openSync, readFileSync, realpathSync, renameSync, writeFileSync, writeSync } = require("node:fs");
const { join } = require("node:path");

const root = process.env.SOLPI_DOCTOR_STAGE;
const journal = openSync(join(root, "journal.jsonl"), "a");

const probe = {
  NAME: "solpi-doctor",
  root,
  plan: JSON.parse(readFileSync(join(root, "plan.json"), "utf8")),
  // The state of things. Whatever a module puts here reaches the doctor at the next `save`.
  answer: { node: process.versions.node, hiddenBy: {}, strippedBy: {} },
  // Set by main.cjs: Pi's API for this extension, Pi's modules, and what Pi's loader loaded.
  pi: undefined,
  host: undefined,
  ai: undefined,
  tui: undefined,
  loaded: undefined,
  // Set by session.cjs: Pi's current session, what its mode bound to that, and its terminal UI.
  session: undefined,
  bindings: undefined,
  terminal: undefined,
  compactions: 0,
  // Set by machine.cjs: the model that the user's flags pick, and the one that is named but not picked.
  isExtraPrompt: false,
  usersModel: undefined,
  wantedModel: undefined,
  // The mark of the handler from which the code that runs now began, through timers and promises.
  began: new AsyncLocalStorage(),
  // The handlers that have been entered and have not returned, the latest last.
  running: [],
  // In turn "start", "switch" (to the model), "prompt" (the first prompts), "later" and "shutdown".
  phase: "start",
  scene: "start",

  beginScene(scene) {
    probe.scene = scene;
    if (!scene.endsWith("-prompt")) probe.phase = "later";
  },

  save() {
    const file = join(root, "answer.json");
    writeFileSync(`${file}.part`, JSON.stringify(probe.answer));
    renameSync(`${file}.part`, file);
  },

  // An event, on disk at once: it must be there when Pi hangs or is killed in the next moment.
  note(type, fields) {
    writeSync(journal, `${JSON.stringify({ type, ...fields })}\n`);
  },

  // Notes something that the calling extension did, with the handler that it did it in.
  noteBy(path, type, fields) {
    const mark = [probe.began.getStore(), ...probe.running].findLast((one) => one?.path === path);
    probe.note(type, { path, event: mark?.event, mark: mark?.id, ...fields });
  },

  // The extension whose code is on the stack. Undefined when it is Pi's own doing.
  caller() {
    const files = filesOnStack();
    const owner = ownerOfAny(files);
    if (owner) return owner;
    const isPis = (file) => probe.plan.pisFolders.some((folder) => isWithin(file, folder));
    return files.every(isPis) ? undefined : probe.running.at(-1)?.path ?? "";
  },

  // The same of an error's stack, which may be any text.
  ownerInStack(stack) {
    const frames = String(stack).matchAll(/^\s+at (?:async )?(?:.*? \()?(.+?):\d+:\d+\)?$/gm);
    return ownerOfAny(asOwnersSpellThem([...frames].map(([, file]) => file)));
  },

  // The extension that began the code that runs now, or else the one whose handler Pi waits for.
  actor: () => (probe.began.getStore() ?? probe.running.at(-1))?.path,
  // For OpenAI's responses, Pi adds an item's id to that of the call.
  callId: (id) => id?.split("|")[0],
  isWithin,
  textOf: (content) => typeof content === "string" ? content : (Array.isArray(content) ? content : [])
    .filter((block) => block?.type === "text").map((block) => block.text).join("\n"),
};

function filesOnStack() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_error, frames) => frames, stackTraceLimit: 30 });
  const frames = new Error().stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return asOwnersSpellThem(frames.map((frame) => frame.getFileName()));
}

function ownerOfAny(files) {
  for (const file of files) {
    const owners = probe.plan.owners.filter(({ folder }) => isWithin(file, folder));
    const owner = owners.find(({ file: entry }) => compared(entry) === compared(file))
      ?? owners.find(({ path }) => path === probe.actor())
      ?? owners[0];
    if (owner) return owner.path;
  }
  return undefined;
}

function asOwnersSpellThem(files) {
  return files.filter((file) => file && !file.startsWith("node:"))
    .map((file) => file.startsWith("file:") ? require("node:url").fileURLToPath(file) : file)
    .filter((file) => !isWithin(file, __dirname))
    .map(asThePlanSpellsIt);
}

// The plan's paths are resolved by the system. Node's are not: it keeps a mapped drive's letter.
const resolved = new Map();
function asThePlanSpellsIt(file) {
  if (!resolved.has(file)) {
    try {
      resolved.set(file, realpathSync.native(file));
    } catch {
      resolved.set(file, file);
    }
  }
  return resolved.get(file);
}

module.exports = probe;
