// What the guard's modules share: the doctor's orders, the probe's hooks, and where a path leads.
const { appendFileSync, readlinkSync, realpathSync } = require("node:fs");
const { constants } = require("node:os");
const { basename, dirname, isAbsolute, join, resolve, sep } = require("node:path");
const { fileURLToPath } = require("node:url");
const { getEnvironmentData, isMainThread, setEnvironmentData } = require("node:worker_threads");

const ORDERS = "SOLPI_DOCTOR_GUARD";
const MOST_LINKS = 40;

// A worker thread may be given an environment of its own. With --no-sandbox there are no orders.
const orders = getEnvironmentData(ORDERS) ?? JSON.parse(process.env[ORDERS] ?? "{}");
setEnvironmentData(ORDERS, orders);

// On Windows a path has many spellings, and Pi's loader uses forward slashes.
const compared = (path) => sep === "/" ? path : path.replaceAll("/", sep).toLowerCase();
const isWithin = (path, folder) => (compared(path) + sep).startsWith(compared(folder) + sep);

// Undefined for a descriptor, and for what Node will reject.
function pathOf(given) {
  if (given?.protocol === "file:") return fileURLToPath(given);
  if (given instanceof Uint8Array) return Buffer.from(given).toString();
  return typeof given === "string" ? given : undefined;
}

// On POSIX, `..` after a link is the parent of the link's target, so it must not be tidied away.
const from = (folder, path) =>
  sep !== "/" ? resolve(folder, path) : isAbsolute(path) ? path : `${folder}/${path}`;

function attempt(read, path) {
  try {
    return read(path);
  } catch {
    return undefined;
  }
}

// The file that the system would act on, which need not exist yet.
function destination(path, followsLink, links = 0) {
  const real = followsLink && attempt(realpathSync.native, path);
  if (real || dirname(path) === path) return real || path;
  const folder = destination(dirname(path), true, links), file = join(folder, basename(path));
  const target = followsLink && links < MOST_LINKS && attempt(readlinkSync, file);
  return target ? destination(from(folder, target), true, links + 1) : file;
}

// As Node spells it, which on Windows may differ from the doctor's spelling.
const stage = orders.root && destination(orders.root, true);

const guard = {
  // stage/guarding.py has these.
  ...orders,

  // The probe replaces these three. `kind` is "write", "connection", "program" or "signal".
  refused: (kind, what) => appendFileSync(orders.refusals, `${kind} ${what}\n`),
  // What to start in place of a program that is about to be refused, if anything.
  permitted: (_started) => undefined,
  isExtensionCalling: () => !isMainThread,

  // Where the path leads, if that is outside the stage.
  outside(given, followsLink = true) {
    const path = pathOf(given);
    const real = path && destination(from(process.cwd(), path), followsLink);
    return real && !isWithin(real, stage) ? real : undefined;
  },

  error: (code, message, fields) =>
    Object.assign(new Error(message), { code, errno: -constants.errno[code], ...fields }),

  // `act` is given a function that makes the real call, the arguments, and `this`.
  around(holder, name, act) {
    if (typeof holder?.[name] !== "function") return;
    holder[name] = new Proxy(holder[name], {
      apply: (original, self, given) =>
        act((changed = given) => Reflect.apply(original, self, changed), given, self),
    });
  },

  // The three ways in which one of Node's functions fails.
  failing: {
    byThrowing(error) {
      throw error;
    },
    byCallback(error, given) {
      const callback = given.findLast((argument) => typeof argument === "function");
      if (!callback) throw error;
      setImmediate(callback, error);
    },
    byRejecting: (error) => Promise.reject(error),
  },

  compared,
  isWithin,
  pathOf,
};

module.exports = guard;
