// What the guard refuses an extension is noted, so that it is never blamed.
const guard = require("./guard/index.cjs");
const probe = require("./state.cjs");

guard.isExtensionCalling = () => probe.caller() !== undefined;

guard.refused = (kind, what) => {
  // By the time that a library connects or starts a program, its caller may be off the stack.
  const running = kind === "write" ? undefined : probe.actor();
  const extension = probe.caller() ?? running ?? (kind === "connection" ? "" : undefined);
  if (extension !== undefined) probe.noteBy(extension, "blocked", { kind, what });
};
