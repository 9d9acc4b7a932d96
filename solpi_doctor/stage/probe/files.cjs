// An extension that looks on the stage for a file of the real home or project gets a copy.
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const { dirname, join, relative, resolve } = require("node:path");
const { fileURLToPath } = require("node:url");
const probe = require("./state.cjs");

const { isWithin, plan } = probe;
const { copyFileSync, existsSync, mkdirSync, readdirSync, statSync } = fs;

const LARGEST_FILE = 1 << 20;
const LONGEST_LISTING = 100;
const MOST_SOUGHT = 2000;
const CREDENTIALS = /(^|[\\/._-])(ssh|aws|gnupg|netrc|npmrc|env|o?auth|credentials?|secrets?|tokens?|passwords?|pem|keys?)([\\/._-]|$)/i;
const LOOKING = ["access", "createReadStream", "exists", "lstat", "readFile", "realpath", "stat"];
const LISTING = ["opendir", "readdir"];
// Each with the places of the arguments that it writes to.
const WRITING = { appendFile: [0], copyFile: [1], cp: [1], createWriteStream: [0], link: [1],
  mkdir: [0], mkdtemp: [0], rename: [0, 1], rm: [0], rmdir: [0], symlink: [1], truncate: [0],
  unlink: [0], writeFile: [0] };

const seen = new Set();
const sought = new Set();
let filesLeft = 500;
// The probe's own calls pass through the wrappers too.
let isBusy = false;

function absolute(path) {
  if (path instanceof URL && path.protocol === "file:") return fileURLToPath(path);
  return typeof path === "string" || Buffer.isBuffer(path) ? resolve(String(path)) : undefined;
}

function realOf(path) {
  const [staged, real] = plan.standIns.find(([folder]) => isWithin(path, folder)) ?? [];
  const place = staged && join(real, relative(staged, path));
  return place && !plan.neverLent.some((folder) => isWithin(place, folder)) ? place : undefined;
}

function reasonToWithhold(path, stat) {
  const name = relative(probe.root, path);
  if (name.split(/[\\/]/).includes(".git")) return "it is the repository";
  if (stat.isDirectory()) return undefined;
  if (CREDENTIALS.test(name)) return "it may hold a credential";
  if (!stat.isFile() || stat.size > LARGEST_FILE) return "it is no small file";
  return filesLeft-- > 0 ? undefined : "too many files were asked for";
}

// `isWanted` is false for a file that merely lies in a folder that was listed.
function lend(path, owner, isWanted) {
  const real = !seen.has(path) && !existsSync(path) && realOf(path);
  const stat = real && statSync(real, { throwIfNoEntry: false });
  const extension = stat ? owner() : undefined;
  if (extension === undefined) return;
  const why = reasonToWithhold(path, stat);
  if (why) {
    if (isWanted) probe.noteBy(extension, "withheld", { real, why });
    return;
  }
  seen.add(path);
  mkdirSync(stat.isDirectory() ? path : dirname(path), { recursive: true });
  if (stat.isFile()) {
    copyFileSync(real, path);
    probe.noteBy(extension, "lent", { real });
  }
}

function list(path) {
  lend(path, probe.caller, true);
  const real = realOf(path);
  const isPis = plan.neverListed.some((folder) => real && isWithin(real, folder));
  const extension = real && !isPis && existsSync(real) ? probe.caller() : undefined;
  if (extension === undefined) return;
  for (const name of readdirSync(real).slice(0, LONGEST_LISTING)) {
    lend(join(path, name), () => extension, false);
  }
}

const lendFolderOf = (path) => lend(dirname(path), probe.caller, false);

// Where Pi's agent folder is not the usual one: in which of the two an extension seeks a file.
// Later scenes do not count, since a resumed session may name any file.
function noteSought(path) {
  const { own, usual } = plan.agentDirs;
  const folder = own !== usual && probe.phase !== "later" && [own, usual].find((one) => isWithin(path, one));
  const extension = folder && probe.caller();
  if (!extension || sought.has(`${extension}\0${path}`) || sought.size >= MOST_SOUGHT) return;
  sought.add(`${extension}\0${path}`);
  probe.note("sought", { path: extension, name: relative(folder, path), isInUsual: folder === usual });
}

function look(path) {
  noteSought(path);
  lend(path, probe.caller, true);
}

function open(path, flags) {
  const { O_WRONLY, O_RDWR } = fs.constants;
  look(path);
  const writes = typeof flags === "number" ? flags & (O_WRONLY | O_RDWR)
    : typeof flags === "string" && /[wa+]/.test(flags);
  if (writes) lendFolderOf(path);
}

function before(name, places, act) {
  for (const [holder, key] of [[fs, name], [fs, `${name}Sync`], [fs.promises, name]]) {
    if (!holder[key]) continue;
    holder[key] = new Proxy(holder[key], {
      apply(original, self, given) {
        if (!isBusy) {
          isBusy = true;
          try {
            for (const path of places.map((place) => absolute(given[place]))) {
              if (path && isWithin(path, probe.root)) act(path, given[1]);
            }
          } catch {
            // The call itself will meet whatever went wrong, and tell its caller.
          }
          isBusy = false;
        }
        return Reflect.apply(original, self, given);
      },
    });
  }
}

for (const name of LOOKING) before(name, [0], look);
for (const name of LISTING) before(name, [0], list);
for (const [name, places] of Object.entries(WRITING)) before(name, places, lendFolderOf);
before("open", [0], open);
syncBuiltinESMExports();
