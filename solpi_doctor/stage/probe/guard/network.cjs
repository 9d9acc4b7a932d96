// Every connection is refused, out or in, and no name is looked up.
// HTTP, TLS, HTTP/2, WebSocket and Node's fetch all connect through net.Socket.
const dgram = require("node:dgram");
const dns = require("node:dns");
const { Server, Socket, isIP } = require("node:net");
const guard = require("./state.cjs");

const { around, failing } = guard;
// Windows' pipes and Linux's abstract sockets are no files.
const NO_FILE = /^(\0|[\\/]{2}[.?][\\/]pipe[\\/])/;

function addressIn([first, second]) {
  // Node hands its own callers' arguments on as one list.
  if (Array.isArray(first)) return addressIn(first);
  if (typeof first === "object") return first ?? {};
  const isPath = typeof first === "string" && Number.isNaN(Number(first));
  return isPath ? { path: first } : { port: first, host: typeof second === "string" && second };
}

function refusal(code, syscall, peer, fields) {
  guard.refused("connection", peer);
  return guard.error(code, `${syscall} ${code} ${peer}`, { syscall, ...fields });
}

around(Socket.prototype, "connect", (proceed, given) => {
  const { path, host, port } = addressIn(given);
  if (path && guard.stageSockets && !NO_FILE.test(path) && !guard.outside(path)) return proceed();
  const address = path || host || "localhost";
  const error = refusal("ECONNREFUSED", "connect", address, { address, port });
  // A look-up that fails leaves the socket in each state that its users expect.
  const lookup = (_host, _options, done) => setImmediate(done, error);
  const onConnect = given.flat().find((argument) => typeof argument === "function");
  return proceed([{ host: "localhost", port: 0, lookup }, onConnect]);
});

around(Server.prototype, "listen", (proceed, given, server) => {
  const { path } = addressIn(given);
  const isFile = path && !NO_FILE.test(path), file = isFile && guard.outside(path, false);
  // A visitor is looking for the user's real Pi, and what it handed over would be lost.
  if (!isFile) server.maxConnections = 0;
  if (!file) return proceed();
  guard.refused("write", file);
  const error = guard.error("EACCES", `listen EACCES: permission denied ${file}`, { syscall: "listen" });
  setImmediate(() => server.emit("error", error));
  return server;
});

// As with any datagram that is lost, only a sender that gave a callback hears of it.
around(dgram.Socket.prototype, "send", (_proceed, given) => {
  const peer = given.slice(1).find((argument) => typeof argument === "string") ?? "localhost";
  const error = refusal("ENETUNREACH", "send", peer);
  if (typeof given.at(-1) === "function") failing.byCallback(error, given);
});

// To listen, Node looks up the address to listen on.
const needsNoServer = (name) => !name || name === "localhost" || isIP(name);

for (const [api, fail] of [[dns, failing.byCallback], [dns.promises, failing.byRejecting]]) {
  const refuse = (_proceed, given) =>
    fail(refusal("EAI_AGAIN", "getaddrinfo", String(given[0]), { hostname: given[0] }), given);
  around(api, "lookup", (proceed, given) => needsNoServer(given[0]) ? proceed() : refuse(proceed, given));
  for (const name of Object.keys(api).filter((key) => /^(resolve|reverse|lookupService)/.test(key))) {
    around(api, name, refuse);
    around(api.Resolver.prototype, name, refuse);
  }
}
