// Whose doing it is when Pi dies: by the stack, or else by the handler from which the failing work began.
const { drawerOfTooWideLine } = require("./screen.cjs");
const probe = require("./state.cjs");

function note(said, culprit) {
  const began = probe.began.getStore();
  const path = culprit ?? began?.path;
  const { event, id: mark } = began?.path === path ? began ?? {} : {};
  probe.note("crash", { said, path, event, mark });
}

function noteCrash(error) {
  const said = error?.message ? `${error.name}: ${error.message}` : String(error);
  note(said, probe.ownerInStack(error?.stack) ?? (/terminal width/.test(said) ? drawerOfTooWideLine() : undefined));
}

// Drawing is Pi's own work, whoever asked for it.
function watchDrawing(ui) {
  const prototype = Object.getPrototypeOf(ui);
  for (const name of ["requestRender", "renderNow"]) {
    const original = prototype[name];
    prototype[name] = function (...given) {
      return probe.began.exit(() => original.apply(this, given));
    };
  }
}

function install() {
  process.on("uncaughtExceptionMonitor", noteCrash);
  const { prototype } = probe.host.InteractiveMode;
  const { handleFatalRuntimeError } = prototype;
  prototype.handleFatalRuntimeError = function (prefix, error) {
    noteCrash(error);
    return handleFatalRuntimeError.call(this, prefix, error);
  };
  process.once("solpi-doctor:started", () => watchDrawing(probe.terminal.renderer ?? probe.terminal.ui));
  const { exit } = process;
  process.exit = (...given) => {
    const path = probe.caller();
    if (path) note("", path);
    return exit.apply(process, given);
  };
}

module.exports = { install };
