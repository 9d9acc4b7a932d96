"""auth.json, models.json and mcp.json, by Pi's rules. What is said of them never quotes them."""

import os
import re
from collections.abc import Collection, Iterator
from typing import Literal

from solpi_doctor.pi.setting_conversion import Keys
from solpi_doctor.pi.settings import is_empty, read_pi_file
from solpi_doctor.system.drafts import Drafts
from solpi_doctor.system.json.file import JsonFile, JsonProblem, parse_json_file
from solpi_doctor.system.json.locator import STRING
from solpi_doctor.system.model import Frozen

AUTH, MODELS, MCP = "auth.json", "models.json", "mcp.json"

_LINE_COMMENT = re.compile(rf"{STRING}|(//[^\n]*)")
_TRAILING_COMMA = re.compile(rf"{STRING}|(,)(?=\s*+[}}\]])")
_SCHEMA_ERROR = re.compile(r"(?m)^  - (.*): (must [\w ,<>=.\"']{1,80})$")
_PROVIDER_ERROR = r'(?m)^Provider "{0}": (?:Provider {0}(?:, model .*)?: (.*?)\.?$)?'


class ModelFileFault(Frozen):
    path: str
    problem: JsonProblem
    # What Pi then does without: every provider in it, one, the MCP servers, or nothing of use.
    loses: Literal["all", "provider", "servers", "nothing"] = "all"
    # Only a name that Pi or the settings know too, since a key may have been pasted in its place.
    provider: str | None = None
    is_syntax: bool = False


def read_auth(agent_dir: str, pi_version: str | None, drafts: Drafts) -> JsonFile:
    file = read_pi_file(os.path.join(agent_dir, AUTH), pi_version, drafts)
    return JsonFile(exists=False) if is_empty(file) else file


def read_models(agent_dir: str, pi_version: str | None, drafts: Drafts) -> JsonFile:
    file = read_pi_file(os.path.join(agent_dir, MODELS), pi_version, drafts)
    lenient = without_extras(file.text) if file.problem else file.text
    return file if lenient == file.text else parse_json_file(lenient.encode())


def without_extras(text: str) -> str:
    """Blanks the line comments and trailing commas that models.json may have. Positions stay."""
    for extra in (_LINE_COMMENT, _TRAILING_COMMA):
        text = extra.sub(lambda match: " " * len(match[0]) if match[1] else match[0], text)
    return text


def auth_faults(path: str, file: JsonFile, providers: Collection[str]) -> Iterator[ModelFileFault]:
    """Extensions keep entries of their own here, so only those of `providers` must be logins."""
    if file.problem:
        yield ModelFileFault(path=path, problem=file.problem, is_syntax=bool(file.mistake))
    elif file.exists and file.value is None:
        yield _fault_at(path, file, (), "it is not a JSON object", "Make it {}.")
    for name, entry in file.value.items() if isinstance(file.value, dict) else ():
        kind = entry.get("type") if isinstance(entry, dict) else None
        if entry is None:
            yield _fault_at(path, file, (name,), "an entry is null", "Delete that entry.")
        elif name not in providers:
            continue
        elif fails_all_logins(entry):
            yield _fault_at(path, file, (name, "key"), "a key is not a string", "Put it in quotes.")
        elif kind not in ("api_key", "oauth"):
            remedy = 'Write it as {"type": "api_key", "key": "..."}, or delete it and run /login.'
            fault = _fault_at(path, file, (name,), "an entry is not a login", remedy)
            yield fault.but(loses="provider", provider=name)


def fails_all_logins(entry: object) -> bool:
    if isinstance(entry, dict) and entry.get("type") == "api_key":
        return not isinstance(entry.get("key", ""), str)
    return entry is None


def models_syntax_fault(path: str, file: JsonFile) -> ModelFileFault | None:
    if not file.problem:
        return None
    is_blank = file.problem.kind == "invalid" and not file.text.strip()
    loses: Literal["all", "nothing"] = "nothing" if is_blank else "all"
    is_syntax = bool(file.mistake) and not is_blank
    return ModelFileFault(path=path, problem=file.problem, loses=loses, is_syntax=is_syntax)


def mcp_fault(folder: str, drafts: Drafts) -> ModelFileFault | None:
    path = os.path.join(folder, MCP)
    file = drafts.json(path, allow_bom=True)
    if not file.problem or is_empty(file):
        return None
    return ModelFileFault(
        path=path, problem=file.problem, loses="servers", is_syntax=bool(file.mistake)
    )


def models_violation(path: str, file: JsonFile, keys: Keys, rule: str) -> ModelFileFault:
    cause = f"a value {rule}" if keys else 'it must be an object with "providers"'
    fault = _fault_at(path, file, keys, cause, "Correct it as Pi's docs/models.md shows.")
    return fault if file.value else fault.but(loses="nothing")


def faults_pi_reported(
    path: str, file: JsonFile, error: str, named: Collection[str]
) -> Iterator[ModelFileFault]:
    """`error` is what Pi's model registry made of the blanked copy. `named` may be shown."""
    if error.startswith("Invalid models.json schema"):
        first = _SCHEMA_ERROR.search(error)
        dotted, rule = first.groups() if first else ("", "")
        yield models_violation(path, file, _keys_along(file.value, dotted), rule)
        return
    providers = file.value.get("providers") if isinstance(file.value, dict) else None
    for name in providers if isinstance(providers, dict) else ():
        if said := re.search(_PROVIDER_ERROR.format(re.escape(name)), error):
            cause = "Pi rejects a provider" + (f" ({said[1]})" if said[1] else "")
            fault = _fault_at(path, file, ("providers", name), cause, "Complete it, or delete it.")
            yield fault.but(loses="provider", provider=name if name in named else None)


def _fault_at(path: str, file: JsonFile, keys: Keys, cause: str, remedy: str) -> ModelFileFault:
    return ModelFileFault(path=path, problem=file.problem_at(keys, cause, remedy))


def _keys_along(value: object, dotted: str) -> Keys:
    """As far as the path exists. Pi joins it with dots, which a provider's name may hold too."""
    children: dict[str | int, object] = {}
    if isinstance(value, dict | list):
        children = value if isinstance(value, dict) else dict(enumerate(value))
    spellings = {key: str(key).replace("/", ".") + "." for key in children}
    fitting = [key for key in children if f"{dotted}.".startswith(spellings[key])]
    if not fitting:
        return ()
    key = max(fitting, key=lambda key: len(spellings[key]))
    return (key, *_keys_along(children[key], dotted[len(spellings[key]) :]))
