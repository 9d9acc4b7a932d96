"""The providers for which the user's login is a subscription, whose price is not by the token."""

from solpi_doctor.pi.model_files import read_auth
from solpi_doctor.system.drafts import AS_ON_DISK

# As Pi 1.11.0 marks them. Other OAuth logins, such as OpenRouter's, are paid by the token.
_BY_OAUTH = (
    *("anthropic", "github-copilot", "google-ai-ultra", "kimi-coding"),
    *("meta", "openai", "xai"),
)
_ALWAYS = "openai-codex"


def subscribed_providers(agent_dir: str) -> set[str]:
    auth = read_auth(agent_dir, None, AS_ON_DISK).value
    logins = {name: auth.get(name) for name in _BY_OAUTH} if isinstance(auth, dict) else {}
    return {_ALWAYS} | {
        name
        for name, login in logins.items()
        if isinstance(login, dict) and login.get("type") == "oauth"
    }
