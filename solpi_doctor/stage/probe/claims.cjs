// What each extension claims besides tools. Pi settles commands and keys only in its terminal UI,
// so its own code for that is called here. That code is internal: where it fails, they stay unknown.
const { existsSync } = require("node:fs");
const { join } = require("node:path");
const { isDeepStrictEqual } = require("node:util");
const probe = require("./state.cjs");

const claims = (probe.answer.claims = { overrides: [] });
const WHOLE = "all";
// By provider: the latest value of each field, and who gave it.
const providers = new Map();
const seenRegistrations = new WeakSet();

const theExtensions = () => probe.loaded.extensions.slice(1);
const namesIn = (kind) => [...new Set(theExtensions().flatMap((loaded) => [...loaded[kind].keys()]))];
// Pi takes shift+ctrl+k and ctrl+shift+k for two shortcuts, but they are one key.
const chordOf = (key) => key.toLowerCase().replace(/(\w+\+)+(?=.)/,
  (modifiers) => modifiers.match(/\w+\+/g).sort().join(""));

function recordClaimants() {
  claims.claimants = theExtensions().map(({ path, commands, flags, shortcuts }) =>
    ({ path, commands: [...commands.keys()], flags: [...flags.keys()], keys: [...shortcuts.keys()].map(chordOf) }));
}

function pisCommands() {
  const commands = namesIn("commands").map((name) => ({ name, sourceInfo: { path: name } }));
  const { getBuiltInCommandConflictDiagnostics } = probe.host.InteractiveMode.prototype;
  return getBuiltInCommandConflictDiagnostics({ getRegisteredCommands: () => commands }).map(({ path }) => path);
}

function pisFlags() {
  const reachesExtensions = (name) => probe.host.parseArgs([`--${name}`, "value"]).unknownFlags.has(name);
  return namesIn("flags").filter((name) => !reachesExtensions(name));
}

// Pi exports no keybindings manager, but this component makes one, from the user's own file.
function keybindings() {
  const never = () => new Promise(() => {});
  return new probe.host.SessionSelectorComponent(never, never, never, never, never, () => {}).keybindings;
}

function resolveShortcuts(extensions, bindings) {
  return probe.host.ExtensionRunner.prototype.getShortcuts.call({ extensions, hasUI: () => true }, bindings);
}

function recordKeys() {
  const keys = namesIn("shortcuts");
  if (!keys.length && !existsSync(join(probe.host.getAgentDir(), "keybindings.json"))) return [];
  const manager = keybindings();
  claims.keybindingsError = manager.getLoadError?.();
  claims.actions = Object.keys(manager.definitions ?? {});
  claims.boundActions = Object.keys(manager.getUserBindings?.() ?? {});
  const bindings = manager.getEffectiveConfig();
  // The editor runs the first of these that matches a key press, ahead of Pi's own actions.
  const kept = [...resolveShortcuts(theExtensions(), bindings)];
  const spellings = new Set(keys.map((key) => key.toLowerCase()));
  const bindingsOf = (chord) => Object.entries(bindings).flatMap(([action, bound]) => {
    const all = [bound ?? []].flat();
    if (!all.some((key) => chordOf(key) === chord)) return [];
    const rival = { shortcuts: new Map([[chord, {}]]) };
    const reserved = resolveShortcuts([rival], { [action]: chord }).size === 0;
    // The other actions mostly belong to a selector, where no extension's shortcut is heard.
    const piWarns = all.some((key) => spellings.has(key.toLowerCase()) && chordOf(key) === chord);
    if (!reserved && !piWarns) return [];
    return [{ action, reserved, other_keys: all.filter((key) => chordOf(key) !== chord) }];
  });
  return [...new Set(keys.map(chordOf))].map((key) => ({
    key,
    written: keys.find((spelling) => chordOf(spelling) === key),
    winner: kept.find(([held]) => chordOf(held) === key)?.[1].extensionPath,
    bindings: bindingsOf(key),
  }));
}

// Pi lays each field over that of an earlier registration. A native provider replaces them all.
function noteProvider(provider, config, path) {
  const fields = providers.get(provider) ?? new Map();
  providers.set(provider, fields);
  const given = Object.entries(config).filter(([, value]) => value !== undefined);
  for (const [field, earlier] of fields) {
    const isReplaced = field === WHOLE || WHOLE in config || config[field] !== undefined;
    if (!isReplaced) continue;
    fields.delete(field);
    if (earlier.path === path || isDeepStrictEqual(earlier.value, config[field])) continue;
    claims.overrides.push({ provider, field, loser: earlier.path, winner: path });
  }
  for (const [field, value] of given) fields.set(field, { path, value });
}

function loaded() {
  const { pendingProviderRegistrations = [], pendingNativeProviderRegistrations = [] } = probe.loaded.runtime;
  for (const pending of [...pendingProviderRegistrations, ...pendingNativeProviderRegistrations]) {
    if (seenRegistrations.has(pending)) continue;
    seenRegistrations.add(pending);
    const { name, config, provider, extensionPath } = pending;
    noteProvider(provider?.id ?? name, provider ? { [WHOLE]: provider } : config, extensionPath);
  }
  recordClaimants();
}

function sessionStart() {
  const runtime = probe.loaded?.runtime ?? {};
  const after = (name, note) => {
    const original = runtime[name];
    if (!original) return;
    runtime[name] = (...given) => {
      const result = original(...given);
      note(...given);
      return result;
    };
  };
  after("registerProvider", noteProvider);
  after("registerNativeProvider", (provider, path) => noteProvider(provider.id, { [WHOLE]: provider }, path));
  after("unregisterProvider", (provider) => providers.delete(provider));
}

function ready() {
  if (!probe.loaded) return;
  recordClaimants();
  for (const [name, ask] of Object.entries({ pisCommands, pisFlags, keys: recordKeys })) {
    try {
      claims[name] = ask();
    } catch {
      // The doctor says that this was not checked.
    }
  }
}

module.exports = { loaded, sessionStart, ready };
