"""What this machine says of a provider: its entry, its address, and where its key comes from."""

import os
import re
from urllib.parse import urlsplit

from solpi_doctor.history.facts import KeySource, Provider
from solpi_doctor.history.owners import Owners
from solpi_doctor.pi.foreign_text.vocabulary import is_class_or_code
from solpi_doctor.pi.host import Host
from solpi_doctor.pi.manifest import text_at, value_at
from solpi_doctor.pi.model_files import AUTH, MODELS, read_auth, read_models
from solpi_doctor.pi.sessions.entry_fields import count_at, objects_in
from solpi_doctor.pi.settings import Place
from solpi_doctor.system.json.file import JsonFile

# What Pi assumes of a model in models.json that does not say.
_DEFAULT_CONTEXT_WINDOW = 128_000
_REFERENCE = re.compile(r"\$\{?([A-Za-z_]\w*)\}?")
_NAME_OF_A_KEY = re.compile(r"(?:[A-Z]{2,20}_){1,5}(?:KEY|TOKEN)")
_PROXIES = ("https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY")
# Where the variable is not the provider's name and `_API_KEY`. The first that is set wins.
_VARIABLES = {
    "anthropic": ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_OAUTH_TOKEN", "ANTHROPIC_API_KEY"),
    "amazon-bedrock": ("AWS_BEARER_TOKEN_BEDROCK", "AWS_PROFILE", "AWS_ACCESS_KEY_ID"),
    "azure": ("AZURE_OPENAI_API_KEY",),
    "github-copilot": ("COPILOT_GITHUB_TOKEN",),
    "google": ("GEMINI_API_KEY",),
    "google-vertex": ("GOOGLE_CLOUD_API_KEY", "GOOGLE_APPLICATION_CREDENTIALS"),
    "huggingface": ("HF_TOKEN",),
    "kimi-coding": ("KIMI_API_KEY",),
    "moonshotai": ("MOONSHOT_API_KEY",),
    "opencode-go": ("OPENCODE_API_KEY",),
    "vercel-ai-gateway": ("AI_GATEWAY_API_KEY",),
}


def read_provider(host: Host, name: str, model: str, owners: Owners) -> Provider:
    folder, version = host.locations.agent_dir, host.pi.version if host.pi else None
    models, path = read_models(folder, version, host.drafts), os.path.join(folder, MODELS)
    entry = value_at(models.value, "providers", name)
    listed = (one for one in objects_in(value_at(entry, "models")) if one.get("id") == model)
    own = next(listed, None)
    address = _address(text_at(own, "baseUrl") or text_at(entry, "baseUrl") or "")
    proxies = (variable for variable in _PROXIES if os.environ.get(variable))
    has_setting = any("httpProxy" in file.values for file in host.files.values())
    return Provider(
        key=_key_source(name, read_auth(folder, version, host.drafts), models, folder),
        place=_place(path, models, "providers", name) if entry else None,
        address=address and owners.quote(address),
        context_window=(count_at(own, "contextWindow") or _DEFAULT_CONTEXT_WINDOW) if own else None,
        proxy=next(proxies, "httpProxy" if has_setting else None),
        owner=owners.of_provider(name),
    )


def _address(url: str) -> str | None:
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}" if parts.netloc else None


def _key_source(provider: str, auth: JsonFile, models: JsonFile, folder: str) -> KeySource:
    """A stored login wins over models.json, and that over the environment."""
    usual = _VARIABLES.get(provider, (f"{provider.upper().replace('-', '_')}_API_KEY",))
    variable = next(filter(os.environ.get, usual), None)
    configured = text_at(models.value, "providers", provider, "apiKey")
    auth_path = os.path.join(folder, AUTH)
    overrides = MODELS if configured else variable
    if text_at(auth.value, provider, "type") == "oauth":
        return KeySource(kind="oauth", place=_place(auth_path, auth, provider), overrides=overrides)
    if stored := text_at(auth.value, provider, "key"):
        place = _place(auth_path, auth, provider, "key")
        return _read_key(stored).but(place=place, overrides=overrides)
    if configured:
        place = _place(os.path.join(folder, MODELS), models, "providers", provider, "apiKey")
        key = _read_key(configured)
        return key.but(place=place, overrides=None if key.variable == variable else variable)
    if variable:
        return _of_variable(variable).but(kind="environment")
    return KeySource(kind="unknown")


def _read_key(spelled: str) -> KeySource:
    if spelled.startswith("!"):
        return KeySource(kind="command")
    if reference := _REFERENCE.fullmatch(spelled):
        return _of_variable(reference[1])
    # As other programs spell a reference.
    name = re.sub(r"^(?:\{?env[:.]|process\.env\.|os\.environ/|%)|[%}]$", "", spelled)
    if name in os.environ or _NAME_OF_A_KEY.fullmatch(name):
        return _of_variable(name).but(kind="bare-name")
    return KeySource(kind="literal", has_stray_characters=_has_strays(spelled))


def _of_variable(name: str) -> KeySource:
    is_a_name = name in os.environ or is_class_or_code(name) or _NAME_OF_A_KEY.fullmatch(name)
    value = os.environ.get(name, "")
    return KeySource(
        kind="variable",
        variable=name if is_a_name else None,
        is_set=bool(value),
        has_stray_characters=_has_strays(value),
    )


def _has_strays(key: str) -> bool:
    return re.search(r"""[^!-~]|["']""", key) is not None


def _place(path: str, file: JsonFile, *keys: str) -> Place:
    found = file.problem_at(keys, "", "")
    return Place(path=path, line=found.line, column=found.column)
