// The control start: see stage/control.py. On an ordinary stage this does nothing.
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const { resolve } = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const { around, pathOf } = require("./guard/index.cjs");
const probe = require("./state.cjs");

const { control } = probe.plan;
const READING = ["access", "exists", "lstat", "readFile", "stat"];

// An extension that fails only for being read-only here must not keep the others from starting.
function goOnAfterLoadErrors() {
  around(probe.host.DefaultResourceLoader.prototype, "getExtensions", (proceed) => {
    const loaded = proceed();
    return loaded === probe.loaded ? { ...loaded, errors: [] } : loaded;
  });
}

// A change that is being tried exists only on the stage.
function readDrafts() {
  const drafts = Object.entries(control.drafts).filter(([, copy]) => fs.existsSync(copy));
  const copies = new Map(drafts);
  for (const name of copies.size ? READING : []) {
    for (const [holder, key] of [[fs, name], [fs, `${name}Sync`], [fs.promises, name]]) {
      around(holder, key, (proceed, [path, ...rest]) =>
        proceed([copies.get(resolve(pathOf(path) ?? "")) ?? path, ...rest]));
    }
  }
  syncBuiltinESMExports();
}

function noteDummyLogins() {
  around(probe.host.ModelRuntime.prototype, "getAuth", async (proceed) => {
    const asker = probe.caller() ?? probe.actor();
    const found = await proceed();
    const isDummy = JSON.stringify(found ?? null).includes(control.dummy);
    if (isDummy && asker !== undefined) probe.noteBy(asker, "lacked", { what: "your real logins" });
    return found;
  });
}

function install() {
  Object.assign(process.env, control.agentDir);
  goOnAfterLoadErrors();
  readDrafts();
  noteDummyLogins();
}

module.exports = control ? { install, ready: () => sleep(control.idleSeconds * 1000) } : {};
