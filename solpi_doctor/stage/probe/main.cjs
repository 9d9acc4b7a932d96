// Starts the probe's modules, and tells each what Pi is doing. A module may export:
//   install()          once, ahead of every other extension
//   load()             each time that Pi loads the probe: at its start, and for each later session
//   eachLoad()         each time that Pi hands out its loaded extensions, as `probe.loaded`
//   bound(bindings)    for each session, just before its session_start
//   exiting()          as the process ends
// and, for the first session only:
//   loaded()           as eachLoad
//   sessionStart(ctx)  ahead of every other extension's session_start
//   ready(ctx)         after all of them, when the doctor gives its command
//   settled()          after the first prompts
const channel = require("./channel.cjs");
const { carryOut } = require("./orders.cjs");
const { follow } = require("./session.cjs");
const probe = require("./state.cjs");

const MODULES = [
  require("./refusals.cjs"),
  require("./loader.cjs"),
  require("./files.cjs"),
  require("./trial_commands.cjs"),
  require("./shell.cjs"),
  require("./marks.cjs"),
  require("./tools.cjs"),
  require("./dialogs.cjs"),
  require("./calls.cjs"),
  require("./machine.cjs"),
  require("./claims.cjs"),
  require("./costs.cjs"),
  require("./pending.cjs"),
  require("./screen.cjs"),
  require("./crashes.cjs"),
  require("./transport.cjs"),
  require("./outlines.cjs"),
  require("./prefix.cjs"),
  require("./clock.cjs"),
  require("./overwrites.cjs"),
  require("./complaints.cjs"),
  require("./control.cjs"),
  // Last, since it may lend a login and set a model.
  require("./model.cjs"),
];

const tell = (moment, given) => MODULES.forEach((module) => module[moment]?.(given));
const isFirstSession = () => probe.scene === "start";

async function tellInTurn(moment, ctx) {
  for (const module of MODULES) await module[moment]?.(ctx);
}

// Load order and losing claims have no public API; without this they are left unknown.
function watchLoader() {
  const loader = probe.host.DefaultResourceLoader?.prototype;
  const getExtensions = loader?.getExtensions;
  if (!getExtensions) return;
  loader.getExtensions = function () {
    // An extension may have a loader of its own, for a session of its own.
    if (probe.session && probe.caller()) return getExtensions.call(this);
    probe.loaded = getExtensions.call(this);
    tell("eachLoad");
    if (!isFirstSession()) return probe.loaded;
    tell("loaded");
    probe.note("loaded");
    probe.save();
    return probe.loaded;
  };
}

// The scenes and the transport rest on these. A Pi that lacks one is given no prompt.
function canBeDriven({ AgentSession, InteractiveMode, ModelRuntime }) {
  return Boolean(AgentSession?.prototype.bindExtensions && InteractiveMode?.prototype.init
    && ModelRuntime?.prototype.prepareRequest);
}

probe.tellSettled = () => tellInTurn("settled");

function onBound(bindings) {
  channel.listen(carryOut);
  tell("bound", bindings);
}

module.exports = function start(pi, { host, ai, tui }) {
  const isFirst = !probe.pi;
  Object.assign(probe, { pi, host, ai, tui });
  if (isFirst) {
    probe.answer.version = host.VERSION;
    watchLoader();
    if (!canBeDriven(host)) return probe.note("started", { canBeDriven: false });
    tell("install");
    follow(onBound, () => probe.note("started", { canBeDriven: true }));
    // Node leaves by itself only when Pi awaits something that can never happen.
    process.on("beforeExit", () => { probe.answer.stalled = true; });
    process.on("exit", () => {
      tell("exiting");
      probe.save();
      probe.note("exit");
    });
  }
  tell("load");
  probe.save();

  pi.on("session_start", async (_event, ctx) => {
    if (!isFirstSession()) return;
    probe.answer.trusted = ctx.isProjectTrusted();
    await tellInTurn("sessionStart", ctx);
    probe.save();
  });
  // A command runs after every session_start, so it sees what SoL-Pi registered there.
  pi.registerCommand(probe.NAME, {
    handler: async (_arguments, ctx) => {
      probe.phase = "switch";
      await tellInTurn("ready", ctx);
      probe.phase = "prompt";
      probe.save();
    },
  });
  return undefined;
};
