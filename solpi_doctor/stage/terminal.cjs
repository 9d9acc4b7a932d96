// Preloaded into the staged Pi: makes its pipes pass for a terminal of 80 columns, so that Pi starts
// its terminal UI on any system. What it draws is dropped.
const { WriteStream } = require("node:tty");

const ESCAPE = "\x1b";
// Pi waits for a terminal's answer to these.
const ANSWERS = [
  [/\x1b\]10;\?/, "\x1b]10;rgb:ffff/ffff/ffff\x07"],
  [/\x1b\]11;\?/, "\x1b]11;rgb:0000/0000/0000\x07"],
  [/\x1b\[c/, "\x1b[?1;2c"],
];

function pretend({ stdin, stdout, stderr }) {
  const type = (keys) => stdin.push(keys);
  // Before its UI starts, Pi may ask whether to trust the project. Escape says no.
  const declining = setInterval(() => stdin.isRaw && type(ESCAPE), 100).unref();
  process.once("solpi-doctor:started", () => clearInterval(declining));

  Object.assign(stdin, { isTTY: true, isRaw: false, setRawMode: (isRaw) => Object.assign(stdin, { isRaw }) });
  for (const name of ["clearLine", "cursorTo", "getColorDepth", "getWindowSize", "hasColors", "moveCursor"]) {
    stdout[name] = WriteStream.prototype[name];
  }
  Object.assign(stdout, { isTTY: true, columns: 80, rows: 24 });
  stdout.write = (data, ...rest) => {
    const text = String(data);
    // The doctor reads the module loader's lines, also those from before the probe was loaded.
    if (text.startsWith("[jiti]")) return stderr.write(data, ...rest);
    for (const [question, answer] of ANSWERS) {
      if (question.test(text)) setImmediate(type, answer);
    }
    const done = rest.find((given) => typeof given === "function");
    if (done) process.nextTick(done);
    return true;
  };
}

// The variable holds this preload's option, which the processes that Pi starts must not inherit.
const { env } = process;
if (env.SOLPI_DOCTOR_TERMINAL) {
  env.NODE_OPTIONS = env.NODE_OPTIONS.replace(env.SOLPI_DOCTOR_TERMINAL, "").trim();
  if (!env.NODE_OPTIONS) delete env.NODE_OPTIONS;
  delete env.SOLPI_DOCTOR_TERMINAL;
  pretend(process);
}
