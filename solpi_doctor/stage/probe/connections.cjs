// A connection that the kernel is about to refuse is noted, so that it is never blamed.
const { Socket } = require("node:net");
const probe = require("./state.cjs");

const { confinement } = probe.plan;

function refusedPeer([first, second]) {
  // Node hands its own callers' arguments on as one list.
  const [given] = Array.isArray(first) ? first : [first];
  const isPath = typeof given === "string" && Number.isNaN(Number(given));
  const options = typeof given === "object" ? given
    : isPath ? { path: given } : { port: given, host: typeof second === "string" && second };
  if (!options.path) return confinement.tcp && (options.host || "localhost");
  return confinement.local_sockets && !probe.isWithin(options.path, probe.root) && options.path;
}

Socket.prototype.connect = new Proxy(Socket.prototype.connect, {
  apply(connect, socket, given) {
    const peer = refusedPeer(given);
    // By the time that a library connects, its caller may be off the stack.
    if (peer) probe.noteBy(probe.caller() ?? probe.running.at(-1)?.path ?? "", "blocked", { peer });
    return Reflect.apply(connect, socket, given);
  },
});
