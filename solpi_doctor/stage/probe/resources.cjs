// Skills, prompt templates, themes, context files and the system prompt. A second loader of Pi's own
// reads them where they really are, and answers for the staged Pi's. It loads no code.
const { existsSync } = require("node:fs");
const { join, relative, resolve } = require("node:path");
const probe = require("./state.cjs");

const { isWithin, plan } = probe;
const GETTERS = ["getSkills", "getPrompts", "getThemes", "getAgentsFiles", "getSystemPrompt",
  "getSystemPromptSource", "getAppendSystemPrompt", "getAppendSystemPromptSources"];

// By whether the project is trusted. An extension can still withdraw trust after the probe loads.
let loaders;

async function realLoader(host, projectTrusted) {
  const { cwd, agentDir, settings } = plan.resources;
  const storage = { withLock: (scope, read) => void read(JSON.stringify(settings[scope])) };
  const flags = host.parseArgs(process.argv.slice(2));
  const loader = new host.DefaultResourceLoader({
    cwd,
    agentDir,
    settingsManager: host.SettingsManager.fromStorage(storage, { projectTrusted }),
    additionalExtensionPaths: flags.extensions,
    additionalSkillPaths: flags.skills,
    additionalPromptTemplatePaths: flags.promptTemplates,
    additionalThemePaths: flags.themes,
    noExtensions: true,
    noSkills: flags.noSkills,
    noPromptTemplates: flags.noPromptTemplates,
    noThemes: flags.noThemes,
    noContextFiles: flags.noContextFiles,
  });
  if (!loader.loadFinalExtensionSet) throw new Error("This loader cannot be kept from loading code.");
  loader.loadFinalExtensionSet = async () => ({ extensions: [], errors: [] });
  await loader.reload();
  return loader;
}

// Pi finds ~ through the environment. The loader waits for no I/O, so no other code runs meanwhile.
async function inRealHome(act) {
  const { HOME, USERPROFILE } = process.env;
  Object.assign(process.env, { HOME: plan.resources.home, USERPROFILE: plan.resources.home });
  try {
    return await act();
  } finally {
    Object.assign(process.env, { HOME, USERPROFILE });
  }
}

// An extension may make a loader for an agent of its own, which is left as it is.
function answeringFor(loader) {
  const isPis = loader.extensionsResult.extensions.some(({ path }) => isWithin(path, __dirname));
  if (!isPis) return undefined;
  probe.resources = loaders.get(loader.settingsManager.isProjectTrusted()) ?? loaders.get(false)
    ?? loaders.get(true);
  probe.answer.hasResources = Boolean(probe.resources);
  return probe.resources;
}

// An extension names its resources from the stage's home or project.
function whereItReallyIs(entry) {
  const path = resolve(entry.path.replace(/^~(?=$|[\\/])/, () => process.env.HOME));
  const [staged, real] = plan.standIns.find(([folder]) => isWithin(path, folder)) ?? [];
  const place = staged && join(real, relative(staged, path));
  const isLent = place && !plan.neverLent.some((folder) => isWithin(place, folder));
  return { ...entry, path: isLent && existsSync(place) ? place : path };
}

function redirect(prototype) {
  for (const name of GETTERS.filter((getter) => prototype[getter])) {
    const own = prototype[name];
    prototype[name] = function () {
      return own.call(answeringFor(this) ?? this);
    };
  }
  const { extendResources } = prototype;
  prototype.extendResources = function (paths) {
    const real = answeringFor(this);
    if (!real) return extendResources.call(this, paths);
    const moved = Object.entries(paths).map(([kind, entries]) => [kind, entries?.map(whereItReallyIs)]);
    return extendResources.call(real, Object.fromEntries(moved));
  };
}

// Called each time that Pi loads the probe. `probe.resources` is then the loader that answers.
module.exports = async function loadResources(host) {
  if (!loaders) redirect(host.DefaultResourceLoader.prototype);
  loaders = new Map();
  try {
    for (const trusted of plan.resources.trust) {
      loaders.set(trusted, await inRealHome(() => realLoader(host, trusted)));
    }
  } catch {
    // A setting of the wrong shape, or a later Pi. The report says that they were not loaded.
    loaders.clear();
  }
  for (const loader of loaders.values()) {
    for (const { path } of loader.getAgentsFiles().agentsFiles) probe.note("lent", { real: path });
  }
};
