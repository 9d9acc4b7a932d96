// Pi's current session and its terminal UI, as `probe.session`, `probe.bindings` and `probe.terminal`.
// Pi gives an extension neither, so they are taken where Pi joins them.
const probe = require("./state.cjs");

const watched = new WeakSet();

function watchRuns(session) {
  if (watched.has(session)) return;
  watched.add(session);
  // A run is Pi's own work, also when an extension began it.
  for (const name of ["prompt", "continue"]) {
    const begin = session.agent[name].bind(session.agent);
    session.agent[name] = (...given) => probe.began.exit(() => begin(...given));
  }
  session.subscribe(({ type, reason, result }) => {
    if (type !== "compaction_end") return;
    probe.compactions++;
    probe.note("compaction", { reason, result: Boolean(result), scene: probe.scene });
  });
}

// A session that an extension makes for itself has no commands to bind.
function watchSessions(onBound, onStarted) {
  const { prototype } = probe.host.AgentSession;
  const { bindExtensions } = prototype;
  prototype.bindExtensions = async function (bindings) {
    const isPis = bindings.commandContextActions && bindings.mode !== "print" && !probe.caller();
    if (!isPis) return bindExtensions.call(this, bindings);
    Object.assign(probe, { session: this, bindings });
    watchRuns(this);
    onBound(bindings);
    const onError = (error) => {
      probe.note("error", { ...error, scene: probe.scene });
      bindings.onError?.(error);
    };
    await bindExtensions.call(this, { ...bindings, onError });
    if (!probe.terminal) onStarted();
    return undefined;
  };
}

function watchTerminal(onStarted) {
  const { prototype } = probe.host.InteractiveMode;
  const { init } = prototype;
  prototype.init = async function () {
    probe.terminal = this;
    process.emit("solpi-doctor:started");
    await init.call(this);
    onStarted();
  };
}

function follow(onBound, onStarted) {
  watchSessions(onBound, onStarted);
  watchTerminal(onStarted);
}

module.exports = { follow };
