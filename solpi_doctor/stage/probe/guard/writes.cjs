// A change to a file outside the stage fails with EACCES.
const fs = require("node:fs");
const guard = require("./state.cjs");

const { around, failing, pathOf } = guard;
const { lstatSync } = fs;
const { O_WRONLY, O_RDWR, O_CREAT, O_TRUNC } = fs.constants;

// Each with the places of the arguments that it changes. The first kind follows a link there.
const ON_TARGET = { appendFile: [0], chmod: [0], chown: [0], copyFile: [1], cp: [1],
  // A hard link would let a write on the stage change the real file.
  link: [0, 1], truncate: [0], utimes: [0], writeFile: [0] };
const ON_NAME = { lchmod: [0], lchown: [0], lutimes: [0], rename: [0, 1], symlink: [1] };
const REMOVING = ["rm", "rmdir", "unlink"];
// These work on a file that is open only for reading.
const ON_DESCRIPTOR = ["chmod", "chown", "utimes"];
// The staged Pi has no terminal, and its standard streams are the doctor's pipes.
const HARMLESS = /^(\/dev\/(null|zero|full|ptmx|tty|stdout|stderr|fd\/[12])|(\\\\\.\\)?nul)$/i;

const outside = (path, followsLink) =>
  HARMLESS.test(pathOf(path)) ? undefined : guard.outside(path, followsLink);
const isForWriting = (flags) => typeof flags === "number"
  ? flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC) : typeof flags === "string" && /[wa+]/.test(flags);

function exists(path) {
  try {
    return Boolean(lstatSync(path));
  } catch {
    return false;
  }
}

function refusal(syscall, path) {
  guard.refused("write", path);
  return guard.error("EACCES", `EACCES: permission denied, ${syscall} '${path}'`, { syscall, path });
}

// `changed` is given the call's arguments, and names the path outside the stage that it would change.
function refuse(name, changed) {
  const forms = [[fs, name, failing.byCallback], [fs, `${name}Sync`, failing.byThrowing],
    [fs.promises, name, failing.byRejecting]];
  for (const [holder, key, fail] of forms) {
    around(holder, key, (proceed, given) => {
      const path = changed(...given);
      return path ? fail(refusal(name, path), given) : proceed();
    });
  }
}

// A folder on the stage may hold a link that leads out, so each file of a copy is looked at.
for (const [holder, name] of [[fs, "cp"], [fs, "cpSync"], [fs.promises, "cp"]]) {
  around(holder, name, (proceed, [source, target, ...rest]) => {
    const options = typeof rest[0] === "function" ? {} : rest.shift();
    const filter = (from, to) => {
      const path = outside(to);
      if (path) throw refusal("cp", path);
      return options?.filter ? options.filter(from, to) : true;
    };
    return proceed([source, target, { ...options, filter }, ...rest]);
  });
}

for (const [table, followsLink] of [[ON_TARGET, true], [ON_NAME, false]]) {
  for (const [name, places] of Object.entries(table)) {
    refuse(name, (...given) => places.map((place) => outside(given[place], followsLink)).find(Boolean));
  }
}
// A call that would change nothing gets the system's own answer.
for (const name of REMOVING) {
  refuse(name, (path) => exists(path) && outside(path, pathOf(path).endsWith("/")));
}
refuse("mkdir", (path) => !exists(path) && outside(path));
for (const name of ["mkdtemp", "mkdtempDisposable"]) refuse(name, (start) => outside(`${pathOf(start)}X`));
refuse("open", (path, flags) => isForWriting(flags) && outside(path));
refuse("readFile", (path, options) => isForWriting(options?.flag) && outside(path));

// The stream fails in `open`, but by then its maker is off the stack.
around(fs, "createWriteStream", (proceed, [path]) => {
  const real = outside(path);
  if (real) guard.refused("write", real);
  return proceed();
});

const opened = new Map();
around(fs, "openSync", (proceed, [path]) => {
  const descriptor = proceed();
  opened.set(descriptor, path);
  return descriptor;
});
around(fs, "open", (proceed, given) => proceed(given.map((argument) =>
  typeof argument !== "function" ? argument : (error, descriptor) => {
    opened.set(descriptor, given[0]);
    argument(error, descriptor);
  })));
around(fs.promises, "open", async (proceed, [path]) => {
  const handle = await proceed();
  opened.set(handle.fd, path);
  for (const name of ON_DESCRIPTOR) {
    around(handle, name, (change) => {
      const real = outside(path);
      return real ? failing.byRejecting(refusal(name, real)) : change();
    });
  }
  return handle;
});
for (const name of ON_DESCRIPTOR) refuse(`f${name}`, (descriptor) => outside(opened.get(descriptor)));

for (const [holder, name] of [[require("node:v8"), "writeHeapSnapshot"], [process.report, "writeReport"]]) {
  around(holder, name, (proceed, [path]) => {
    const real = outside(typeof path === "string" ? path : ".");
    return real ? failing.byThrowing(refusal("open", real)) : proceed();
  });
}
