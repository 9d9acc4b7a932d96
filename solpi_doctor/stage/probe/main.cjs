// Starts the probe's modules, and tells each what Pi is doing. A module may export:
//   load()             while Pi loads the probe, ahead of every other extension
//   loaded()           each time that Pi hands out its loaded extensions, as `probe.loaded`
//   sessionStart(ctx)  ahead of every other extension's session_start
//   ready(ctx)         after all of them, when the doctor gives its command
//   exiting()          as the process ends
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
  require("./machine.cjs"),
  require("./claims.cjs"),
  require("./costs.cjs"),
  // Last, since it switches the model.
  require("./model.cjs"),
];

const tell = (moment) => MODULES.forEach((module) => module[moment]?.());

async function tellInTurn(moment, ctx) {
  for (const module of MODULES) await module[moment]?.(ctx);
}

// Load order and losing claims have no public API; without this they are left unknown.
function watchLoader() {
  const loader = probe.host.DefaultResourceLoader?.prototype;
  const getExtensions = loader?.getExtensions;
  if (!getExtensions) return;
  loader.getExtensions = function () {
    probe.loaded = getExtensions.call(this);
    tell("loaded");
    probe.note("loaded");
    probe.save();
    return probe.loaded;
  };
}

module.exports = function start(pi, host, ai) {
  const isFirst = !probe.pi;
  Object.assign(probe, { pi, host, ai });
  if (isFirst) {
    probe.answer.version = host.VERSION;
    watchLoader();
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
    probe.answer.trusted = ctx.isProjectTrusted();
    await tellInTurn("sessionStart", ctx);
    probe.save();
  });
  pi.on("session_shutdown", () => { probe.phase = "shutdown"; });
  // A command runs after every session_start, so it sees what SoL-Pi registered there.
  pi.registerCommand(probe.NAME, {
    handler: async (_arguments, ctx) => {
      probe.phase = "switch";
      await tellInTurn("ready", ctx);
      probe.phase = "prompt";
      probe.save();
    },
  });
};
