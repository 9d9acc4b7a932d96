// SQLite opens its files itself. A database outside the stage is opened as on a read-only disk.
const { fileURLToPath, pathToFileURL } = require("node:url");
const guard = require("./state.cjs");

const NAMES_A_FILE = /(^|;)\s*(ATTACH|VACUUM\s+(\w+\s+)?INTO)\b/im;

function quietlyLoaded() {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return require("node:sqlite");
  } catch {
    return undefined;
  } finally {
    process.emitWarning = emitWarning;
  }
}

function outside(location) {
  const path = guard.pathOf(location);
  if (!path || path.includes(":memory:")) return undefined;
  const isUri = path.startsWith("file:");
  return guard.outside(isUri ? fileURLToPath(new URL(path, pathToFileURL("./"))) : path);
}

function refusal(what) {
  guard.refused("write", what);
  return guard.error("ERR_SQLITE_ERROR", "unable to open database file");
}

const sqlite = quietlyLoaded();
if (sqlite) {
  sqlite.DatabaseSync = new Proxy(sqlite.DatabaseSync, {
    construct(Database, given, kind) {
      const [location, options] = given, path = outside(location);
      if (!path) return Reflect.construct(Database, given, kind);
      if (!options?.readOnly) guard.refused("write", path);
      // Even a reader would otherwise make files beside the database.
      const frozen = `${pathToFileURL(path)}?immutable=1`;
      return Reflect.construct(Database, [frozen, { ...options, readOnly: true }], kind);
    },
  });
  guard.around(sqlite, "backup", (proceed, [, location]) => {
    const path = outside(location);
    return path ? Promise.reject(refusal(path)) : proceed();
  });
  for (const name of guard.kernelConfines ? [] : ["exec", "prepare"]) {
    guard.around(sqlite.DatabaseSync.prototype, name, (proceed, [sql]) => {
      if (NAMES_A_FILE.test(sql)) throw refusal("a database that its SQL names");
      return proceed();
    });
  }
}
