// The model that the scenes use: the user's own. Where a login is missing, a dummy stands in for it,
// once the doctor has been told that it is missing.
const probe = require("./state.cjs");

const { answer } = probe;
const DUMMY = `${probe.NAME}-dummy`;
const DEFAULT_PROVIDER = "anthropic";
const DEFAULT_FAMILY = /^claude-sonnet-[\d-]{1,4}$/;
const PROVIDER_OF = {
  "anthropic-messages": "anthropic",
  "openai-responses": "openai",
  "openai-codex-responses": "openai-codex",
  "openai-completions": "deepseek",
  "google-generative-ai": "google",
  "mistral-conversations": "mistral",
  "bedrock-converse-stream": "amazon-bedrock",
};
const lentLogins = new Set();
let chosen;

// Pi's provider code reads two kinds of key, and builds its request by what it finds.
function keyFor(runtime, { provider = "", api }) {
  if (api === "openai-codex-responses" || provider === "openai-codex") {
    const claims = { "https://api.openai.com/auth": { chatgpt_account_id: DUMMY } };
    return `${btoa("{}")}.${btoa(JSON.stringify(claims))}.${DUMMY}`;
  }
  return provider === "anthropic" && runtime.isUsingOAuth(provider) ? `sk-ant-oat01-${DUMMY}` : undefined;
}

function install() {
  const runtime = probe.host.ModelRuntime.prototype;
  const { checkAuth, getAuth } = runtime;
  runtime.checkAuth = async function (provider, ...rest) {
    return lentLogins.has(provider) ? { type: "api_key" } : checkAuth.call(this, provider, ...rest);
  };
  runtime.getAuth = async function (asked, ...rest) {
    const model = typeof asked === "string" ? { provider: asked } : asked;
    const found = lentLogins.has(model.provider) ? { auth: { apiKey: DUMMY } } : await getAuth.call(this, asked, ...rest);
    const apiKey = found && keyFor(this, model);
    return apiKey ? { ...found, auth: { ...found.auth, apiKey } } : found;
  };
}

// Presence only: the key getters can run commands and refresh tokens. Each registration starts a
// refresh of Pi's list of logins, during which that list can be stale.
const hasLogin = (registry, model) =>
  Boolean(registry.getProviderAuthStatus(model.provider)?.configured) || registry.hasConfiguredAuth(model);

function routeOf(registry, [provider, model]) {
  const found = registry.find(provider, model);
  return {
    model_known: Boolean(found),
    has_credentials: hasLogin(registry, found ?? { provider }),
    from_extension: Boolean(registry.getRegisteredProviderIds?.().includes(provider)),
  };
}

function defaultModel(registry) {
  const models = registry.getAll().filter(({ provider }) => provider === DEFAULT_PROVIDER);
  const byAge = models.filter(({ id }) => DEFAULT_FAMILY.test(id))
    .sort((first, second) => first.id.localeCompare(second.id, "en", { numeric: true }));
  return byAge.at(-1) ?? models[0];
}

// With no login, Pi starts each session with a placeholder, or with no model at all.
const isReal = (model) => Boolean(model) && model.provider !== "unknown";

async function use(registry, model) {
  if (!hasLogin(registry, model)) lentLogins.add(model.provider);
  const { model: now } = probe.session;
  if (now?.provider !== model.provider || now?.id !== model.id) await probe.session.setModel(model);
}

async function ready(ctx) {
  const registry = ctx.modelRegistry;
  const [routesProvider] = probe.plan.route;
  answer.route = routeOf(registry, probe.plan.route);
  const users = [probe.usersModel, ctx.model, probe.wantedModel].find(isReal);
  chosen = users ?? defaultModel(registry);
  answer.isDefaultModel = !users;
  answer.isLoginLent = !hasLogin(registry, chosen);
  probe.save();
  if (!answer.route.has_credentials && probe.plan.triesRoute) lentLogins.add(routesProvider);
  await use(registry, chosen);
}

const registry = () => probe.session.extensionRunner.createContext().modelRegistry;

// Each later session chooses its model anew.
const ensureModel = () => use(registry(), isReal(probe.session.model) ? probe.session.model : chosen);

// To one that the user could choose: of the same provider, and with room for the history.
async function changeModel() {
  const { provider, id, contextWindow } = probe.session.model;
  const other = registry().getAll().find((model) =>
    model.provider === provider && model.id !== id && model.contextWindow >= contextWindow);
  if (other) await use(registry(), other);
  return Boolean(other);
}

// To a model of Pi's own that speaks this format, or with none, back to the day's.
async function useFormat(api) {
  const roomiest = registry().getAll().filter((model) => model.api === api && model.provider === PROVIDER_OF[api])
    .sort((first, second) => second.contextWindow - first.contextWindow)[0];
  const model = api ? roomiest : chosen;
  if (model) await use(registry(), model);
  return Boolean(model);
}

module.exports = { useFormat, changeModel, ensureModel, hasLogin, install, ready };
