// What the running Pi makes of the things that the stage replaces: the shell and the model.
const { spawnSync } = require("node:child_process");
const { hasLogin } = require("./model.cjs");
const probe = require("./state.cjs");

const { NAME, plan } = probe;
const SHELL_MILLISECONDS = 5000;
const machine = { shells: {} };
probe.answer.machine = machine;

const isUsers = (model) => Boolean(model) && model.provider !== "unknown";
const isSame = (first, second) => first?.provider === second?.provider && first?.id === second?.id;

// Undefined when there is nothing to tell: files show a missing shell, and a slow one is no fault.
function tryShell(path) {
  let config;
  try {
    config = probe.host.getShellConfig(path);
  } catch {
    return undefined;
  }
  if (config.commandTransport) return undefined;
  const { error, stdout } = spawnSync(config.shell, [...config.args, `echo ${NAME}`],
    { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"], timeout: SHELL_MILLISECONDS });
  if (error) return ["ENOENT", "EACCES", "ENOEXEC"].includes(error.code) ? "cannot-start" : undefined;
  return stdout.includes(NAME) ? "runs" : "fails";
}

// What Pi's own functions for choosing a model need of its runtime.
function usersRuntime(registry) {
  return {
    getModels: () => registry.getAll(),
    getAvailable: async () => registry.getAvailable(),
    hasConfiguredAuth: (provider) => registry.hasConfiguredAuth({ provider }),
  };
}

const hasApiKeyFlag = plan.flags.not_applied.includes("--api-key");

function resolveFlags(registry) {
  return probe.host.resolveCliModel({ cliProvider: plan.flags.provider ?? undefined,
    cliModel: plan.flags.model, inlineApiKey: hasApiKeyFlag, modelRuntime: usersRuntime(registry) });
}

// The steps of Pi's own start-up, which the staged Pi took without the user's flags.
async function choose(ctx) {
  const registry = ctx.modelRegistry;
  const settings = probe.host.SettingsManager.create(ctx.cwd, undefined,
    { projectTrusted: ctx.isProjectTrusted() });
  if (plan.flags.model) {
    const { model, error } = resolveFlags(registry);
    return { picked: model, wanted: model, refusal: error, wasKnown: Boolean(model) };
  }
  const wanted = { provider: settings.getDefaultProvider(), id: settings.getDefaultModel() };
  const known = registry.find(wanted.provider, wanted.id);
  probe.wantedModel = known;
  const runtime = usersRuntime(registry);
  const patterns = plan.flags.models?.split(",").map((pattern) => pattern.trim())
    ?? settings.getEnabledModels() ?? [];
  const scope = (await probe.host.resolveModelScopeWithDiagnostics(patterns, runtime)).scopedModels
    .map(({ model }) => model);
  const available = await runtime.getAvailable();
  const picked = scope.find((model) => isSame(model, wanted)) ?? scope[0]
    ?? available.find((model) => isSame(model, wanted))
    ?? (isUsers(ctx.model) && available.find((model) => isSame(model, ctx.model)) || available[0]);
  const hadLogin = available.some((model) => isSame(model, wanted));
  return { picked, wanted: wanted.id ? wanted : undefined, wasKnown: Boolean(known), hadLogin };
}

// Pi has chosen by now, so a provider that is registered from here on comes too late.
const lateProviders = new Map();

function watchProviders({ runtime }) {
  for (const method of ["registerProvider", "registerNativeProvider"]) {
    const register = runtime?.[method];
    if (!register) continue;
    runtime[method] = function (provider, ...rest) {
      lateProviders.set(provider?.id ?? provider, probe.caller() || undefined);
      return register.call(this, provider, ...rest);
    };
  }
}

// An extension routes each request for such a model to a real one.
const VIRTUAL_API = "pi-virtual";

function hasApi(registry, model) {
  const isFromExtension = model.api === VIRTUAL_API
    || registry.getRegisteredProviderIds().includes(model.provider);
  const builtIn = registry.runtime?.builtins?.get(model.provider)?.getModels() ?? [];
  return isFromExtension || !probe.ai.getApiProvider || !registry.runtime?.builtins
    || builtIn.some(({ api }) => api === model.api) || Boolean(probe.ai.getApiProvider(model.api));
}

function obstacleTo(registry, { picked, wanted, refusal, wasKnown, hadLogin }, late) {
  if (refusal) return late ? "late" : "unknown";
  if (wanted && !isSame(wanted, picked)) {
    if (!wanted.provider) return picked?.id === wanted.id ? undefined : "no-provider";
    if (hadLogin) return "out-of-scope";
    if (late && hasLogin(registry, late)) return "late";
    return wasKnown || late ? "no-login" : "unknown";
  }
  if (picked && !hasApiKeyFlag && !hasLogin(registry, picked)) return "no-login";
  return picked && !hasApi(registry, picked) ? "unknown-api" : undefined;
}

function describe(registry, choice) {
  const { picked, wanted, refusal } = choice;
  const available = registry.getAvailable();
  const now = refusal ? resolveFlags(registry).model : registry.find(wanted?.provider, wanted?.id);
  const late = lateProviders.has(now?.provider) ? now : undefined;
  const provider = wanted
    ? wanted.provider ?? available.find(({ id }) => id === wanted.id)?.provider
    : (now ?? picked)?.provider ?? plan.flags.provider ?? plan.flags.model?.split("/")[0];
  const obstacle = obstacleTo(registry, choice, late);
  return {
    picked: picked && { provider: picked.provider, id: picked.id, api: picked.api },
    refusal,
    obstacle,
    provider,
    fromExtension: registry.getRegisteredProviderIds().includes(provider),
    registeredLateBy: obstacle === "late" ? lateProviders.get(late.provider) : undefined,
    logins: [...new Set(available.map((model) => model.provider))],
    hasAnyLogin: hasApiKeyFlag || available.length > 0,
  };
}

// These rest on Pi's exports. Where a later Pi lacks one, the choice stays unknown.
let choice, stagesPick;

async function sessionStart(ctx) {
  if (choice) return;
  stagesPick = ctx.model;
  watchProviders(ctx.modelRegistry);
  choice = await choose(ctx).catch(() => undefined);
  if (choice?.picked && !isSame(choice.picked, stagesPick)) probe.usersModel = choice.picked;
}

function ready(ctx) {
  const registry = ctx.modelRegistry;
  machine.shells.default = tryShell();
  if (plan.shell.path) machine.shells.configured = tryShell(plan.shell.path);
  if (!choice) return;
  if (isUsers(ctx.model) && !isSame(ctx.model, stagesPick) && !choice.refusal) {
    // An extension has set the model, and has the last word.
    probe.usersModel = ctx.model;
    choice = { picked: ctx.model };
  }
  try {
    machine.providers = [...new Set(registry.getAll().map(({ provider }) => provider))];
    machine.usableProviders = machine.providers.filter((provider) => hasLogin(registry, { provider }));
    const registered = registry.getRegisteredProviderIds();
    machine.registeredModels = Object.fromEntries(registered.map((name) =>
      [name, registry.getAll().filter(({ provider }) => provider === name).map(({ id }) => id)]));
    machine.registryError = registry.getError() ?? "";
    machine.choice = describe(registry, choice);
  } catch {
    // As above.
  }
}

module.exports = { ready, sessionStart };
