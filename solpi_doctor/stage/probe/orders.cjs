// What a user does in Pi, done when the doctor orders it.
const { setImmediate: nextTurn, setTimeout: sleep } = require("node:timers/promises");
const { watchCall } = require("./calls.cjs");
const { changeModel, ensureModel, useFormat } = require("./model.cjs");
const { fireOlder, letPause, MOMENT_MS } = require("./pending.cjs");
const probe = require("./state.cjs");

// An extension can delay or queue a run, as OCC does. A run counts as stopped when Pi was idle this
// many times in a row. A busy machine slows the count too, so it never ends a trial.
const IDLE_LOOKS = 150;
const LOOK_MS = 10;
const actions = () => probe.bindings.commandContextActions;
let isScriptOver = true;
let abortsNextReply = false;

probe.beforeReply = ({ is_last: isLast, least_window: leastWindow }) => {
  const { agent, model } = probe.session;
  isScriptOver = isLast;
  if (model.contextWindow < leastWindow) agent.state.model = { ...model, contextWindow: leastWindow };
  if (!abortsNextReply) return;
  abortsNextReply = false;
  probe.session.abort();
};

// Pi draws only now and then, so a quick scene could pass unseen. What throws must be uncaught.
async function draw() {
  setImmediate(() => probe.terminal?.ui.renderNow());
  await nextTurn();
}

// Whether the script was played to its end.
async function settle() {
  for (let idleLooks = 0; idleLooks < IDLE_LOOKS; await sleep(LOOK_MS)) {
    await draw();
    const { isStreaming, isCompacting } = probe.session;
    idleLooks = isStreaming || isCompacting || probe.running.length ? 0 : idleLooks + 1;
    if (idleLooks && isScriptOver) return true;
  }
  isScriptOver = true;
  return false;
}

async function run(begin) {
  await settle();
  await ensureModel();
  isScriptOver = false;
  try {
    await begin();
  } catch (error) {
    isScriptOver = true;
    throw error;
  }
  const isWhole = await settle(), last = probe.session.messages.at(-1);
  // Pi can fail before any provider's code runs, as when a router picks a model that has no login.
  if (!probe.answer.sent && last?.errorMessage) probe.note("request-failed", { scene: probe.scene, error: last.errorMessage });
  return { isWhole };
}

// The old session's timers would fire sooner or later in the new one.
async function leave(change) {
  await letPause(MOMENT_MS);
  await settle();
  const fire = fireOlder();
  if ((await change())?.cancelled) return { skipped: "an extension cancelled it" };
  await draw();
  await fire();
  await settle();
  return {};
}

const ORDERS = {
  async ready() {
    await probe.session.prompt(`/${probe.NAME}`);
    await draw();
  },
  async settled() {
    await letPause();
    await probe.tellSettled();
  },
  prompt: ({ text }) => run(() => probe.session.prompt(text)),
  extraPrompt({ text }) {
    probe.isExtraPrompt = true;
    return ORDERS.prompt({ text });
  },
  customMessage: ({ text }) => run(() =>
    probe.session.sendCustomMessage({ customType: probe.NAME, content: text, display: true }, { triggerTurn: true })),
  abort({ text }) {
    abortsNextReply = true;
    return ORDERS.prompt({ text });
  },
  // The day is too short for Pi to find anything to cut, unless it keeps next to nothing.
  async compact() {
    const { settingsManager: settings } = probe.session;
    const usual = settings.getCompactionSettings.bind(settings);
    settings.getCompactionSettings = (model) => ({ ...usual(model), keepRecentTokens: 1 });
    try {
      await probe.session.compact();
    } finally {
      delete settings.getCompactionSettings;
      await settle();
    }
  },
  newSession: () => leave(() => actions().newSession()),
  resume: ({ path }) => leave(() => actions().switchSession(path)),
  reload: () => leave(() => actions().reload()),
  fork: () => leave(() => actions().fork(probe.session.sessionManager.getLeafId(), { position: "at" })),
  changeModel: async () => await changeModel() ? {} : { skipped: "its provider has no other model" },
  useFormat: async ({ api }) => ({ isOffered: await useFormat(api) }),
  async call(call) {
    const type = async () => {
      await probe.session.prompt(call.command);
      await settle();
    };
    await watchCall(call, call.tool ? () => ORDERS.prompt(call) : type, draw);
  },
  async resize({ columns }) {
    if (!probe.terminal) return { skipped: "there is no terminal UI" };
    process.stdout.columns = columns;
    process.stdout.emit("resize");
    await draw();
    return {};
  },
  async exit() {
    if (!probe.session.isStreaming) await letPause();
    probe.phase = "shutdown";
    await probe.terminal?.shutdown();
  },
};

async function carryOut({ order, scene, ...given }) {
  if (scene !== probe.scene) probe.beginScene(scene);
  try {
    return await ORDERS[order](given);
  } catch (error) {
    // Pi shows such an error, and goes on.
    return { error: String(error?.message ?? error), by: probe.ownerInStack(error?.stack) };
  }
}

module.exports = { carryOut };
