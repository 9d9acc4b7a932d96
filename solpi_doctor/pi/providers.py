"""What each provider is known to refuse in a request. No provider was called to learn it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

# By the host of the model's address. Any other server may take or refuse anything.
_HOSTS = {
    "Anthropic": r"api\.anthropic\.com",
    "OpenAI": r"api\.openai\.com",
    "Codex": r"chatgpt\.com",
    "Gemini": r"(generativelanguage|(.+-)?aiplatform)\.googleapis\.com",
    "Bedrock": r"bedrock-runtime\..+\.amazonaws\.com",
    "DeepSeek": r"api\.deepseek\.com",
    "Kimi": r"api\.moonshot\.(ai|cn)",
    "Mistral": r"api\.mistral\.ai",
}
_LLAMA = "llama.cpp"
_OPENAI = ("OpenAI", "Codex")
_SUBSCHEMAS = ("items", "additionalProperties", "not", "anyOf", "oneOf", "allOf", "prefixItems")
_UNIONS = ("anyOf", "oneOf", "allOf")
_TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")

Json = dict[str, Any]
# A request's `tools`, its `steps` (calls and results, in order) and whether it `has_messages`.
Outline = dict[str, Any]


def provider_at(host: str | None, provider_id: str) -> str | None:
    known = (name for name, pattern in _HOSTS.items() if re.fullmatch(pattern, host or ""))
    return next(known, _LLAMA if provider_id == _LLAMA else None)


@dataclass(frozen=True)
class Rule:
    id: str
    providers: tuple[str, ...]
    # What is wrong, as a clause about the tool, or about the request.
    flaw: str
    source: str
    # The name of each tool that breaks it, or "" where the request as a whole does.
    breakers: Callable[[Outline], Iterator[str]]
    # False where it was seen on some builds or models only.
    is_sure: bool = True


def _each_tool(is_broken: Callable[[Json], object]) -> Callable[[Outline], Iterator[str]]:
    return lambda sent: (tool["name"] for tool in sent.get("tools", ()) if is_broken(tool))


def _whole(is_broken: Callable[[Outline], object]) -> Callable[[Outline], Iterator[str]]:
    return lambda sent: iter([""] if is_broken(sent) else [])


def _name_is_not(pattern: str) -> Callable[[Outline], Iterator[str]]:
    return _each_tool(lambda tool: not re.fullmatch(pattern, tool["name"], re.ASCII))


def _any_node(is_broken: Callable[[Json], object]) -> Callable[[Outline], Iterator[str]]:
    return _each_tool(lambda tool: any(map(is_broken, _nodes(tool.get("schema")))))


def _nodes(schema: object) -> Iterator[Json]:
    waiting = [schema]
    while waiting:
        node = waiting.pop()
        if isinstance(node, list):
            waiting += node
        elif isinstance(node, dict):
            yield node
            waiting += (node.get(key) for key in _SUBSCHEMAS)
            for key in ("properties", "$defs", "definitions"):
                waiting += _members(node, key).values()


def _members(node: object, key: str) -> Json:
    members = node.get(key) if isinstance(node, dict) else None
    return members if isinstance(members, dict) else {}


def _number(node: Json, key: str) -> float:
    value = node.get(key)
    return value if isinstance(value, int | float) else 0


def _types(node: Json) -> list[Any]:
    given = node.get("type", [])
    return given if isinstance(given, list) else [given]


def has_root_union(tool: Json) -> bool:
    return any(key in _members(tool, "schema") for key in _UNIONS)


def has_properties(tool: Json) -> bool:
    return bool(_members(tool.get("schema"), "properties"))


def _is_no_json_schema(node: Json) -> bool:
    """The mistakes that are reported. A validator would take longer than Pi's whole day."""
    bounds = (node.get(key) for key in ("exclusiveMinimum", "exclusiveMaximum"))
    return (
        any(name not in _TYPES for name in _types(node))
        or not isinstance(node.get("required", []), list)
        or not isinstance(node.get("properties", {}), dict)
        or isinstance(node.get("items"), list)
        or any(isinstance(bound, bool) for bound in bounds)
    )


def _repeated_names(sent: Outline) -> Iterator[str]:
    names = Counter(tool["name"] for tool in sent.get("tools", ()))
    return (name for name, count in names.items() if count > 1)


def _unpaired(sent: Outline) -> tuple[int, int]:
    """How many calls have no result, and how many results have no call."""
    waiting, orphans = Counter[str](), 0
    for step in sent.get("steps", ()):
        if "result" not in step:
            waiting[str(step.get("call"))] += 1
        elif waiting[str(step["result"])]:
            waiting[str(step["result"])] -= 1
        else:
            orphans += 1
    return waiting.total(), orphans


def _has_many_items(sent: Outline) -> bool:
    nodes = (node for tool in sent.get("tools", ()) for node in _nodes(tool.get("schema")))
    return sum(_number(node, "maxItems") for node in nodes) >= 960


def _has_misnamed_call(sent: Outline) -> bool:
    names = (str(step.get("name")) for step in sent.get("steps", ()) if "call" in step)
    return not all(re.fullmatch(r"[\w-]+", name, re.ASCII) for name in names)


_ALL = tuple(_HOSTS)
_PLAIN_NAME = "has a name with other characters than letters, digits, _ and -, or over {} of them"

RULES = (
    Rule(
        "name-128",
        ("Anthropic",),
        _PLAIN_NAME.format(128),
        "CircleCI-Public/mcp-server-circleci#110",
        _name_is_not(r"[\w-]{1,128}"),
    ),
    Rule(
        "name-64",
        (*_OPENAI, "Bedrock", "Kimi"),
        _PLAIN_NAME.format(64),
        "openai/openai-dotnet#441",
        _name_is_not(r"[\w-]{1,64}"),
    ),
    Rule(
        "name-gemini",
        ("Gemini",),
        "has a name that is not a letter or _ and then up to 63 letters, digits, _, -, . or :",
        "kaitranntt/ccs#25",
        _name_is_not(r"[A-Za-z_][\w.:-]{0,63}"),
    ),
    Rule(
        "name-repeated",
        ("Anthropic",),
        "is declared twice",
        "anthropics/claude-code#10687",
        _repeated_names,
    ),
    Rule(
        "root-not-object",
        ("Bedrock", "DeepSeek"),
        'has parameters whose root is not of "type": "object"',
        "earendil-works/pi#8279",
        _each_tool(
            lambda tool: tool.get("schema") and _types(_members(tool, "schema")) != ["object"]
        ),
    ),
    Rule(
        "root-union",
        ("Anthropic",),
        "has parameters with anyOf, oneOf or allOf at their root",
        "code-yeongyu/senpi#1947",
        _each_tool(has_root_union),
    ),
    Rule(
        "property-key",
        ("Anthropic",),
        "has a parameter whose name is not up to 64 letters, digits, _, . and -",
        "Pi's docs/mcp.md",
        _each_tool(
            lambda tool: (
                not all(
                    re.fullmatch(r"[\w.-]{1,64}", key, re.ASCII)
                    for key in _members(tool.get("schema"), "properties")
                )
            )
        ),
    ),
    Rule(
        "not-json-schema",
        ("Anthropic",),
        "has parameters that are not valid JSON Schema 2020-12",
        "can1357/oh-my-pi#45",
        _any_node(_is_no_json_schema),
    ),
    Rule(
        "array-without-items",
        _OPENAI,
        'has an array with no "items"',
        "apify/apify-mcp-server#36",
        _any_node(lambda node: "array" in _types(node) and "items" not in node),
    ),
    Rule(
        "lookaround",
        ("Codex",),
        "has a pattern with a lookahead or lookbehind",
        "nicobailon/pi-interactive-shell#69",
        _any_node(lambda node: re.search(r"(?<!\\)\(\?<?[=!]", str(node.get("pattern", "")))),
    ),
    Rule(
        "many-tools",
        ("OpenAI",),
        "has more than 128 tools",
        "zed-industries/zed#32946",
        _whole(lambda sent: len(sent.get("tools", ())) > 128),
    ),
    Rule(
        "no-description",
        ("Bedrock",),
        "has no description",
        "anomalyco/opencode#48582",
        _each_tool(lambda tool: not tool.get("description")),
    ),
    Rule(
        "long-string",
        (_LLAMA,),
        "has a maxLength of 2000 or more",
        "narumiruna/pi-extensions#969",
        _any_node(lambda node: _number(node, "maxLength") >= 2000),
        is_sure=False,
    ),
    Rule(
        "unanchored-pattern",
        (_LLAMA,),
        "has a pattern that does not start with ^ and end with $",
        "openclaw/openclaw#107430",
        _any_node(lambda node: not re.fullmatch(r"(?s)\^.*\$", str(node.get("pattern", "^$")))),
        is_sure=False,
    ),
    Rule(
        "many-items",
        ("Gemini",),
        "has tools whose maxItems add up to 960 or more",
        "googleapis/python-genai#2170",
        _whole(_has_many_items),
        is_sure=False,
    ),
    Rule(
        "call-without-result",
        _ALL,
        "has a tool call with no result",
        "earendil-works/pi#4189",
        _whole(lambda sent: _unpaired(sent)[0]),
    ),
    Rule(
        "result-without-call",
        _ALL,
        "has a tool result with no call before it",
        "can1357/oh-my-pi#472",
        _whole(lambda sent: _unpaired(sent)[1]),
    ),
    Rule(
        "call-name",
        ("OpenAI",),
        "has an earlier call whose name is not all letters, digits, _ and -",
        "mcp-use/mcp-use#90",
        _whole(_has_misnamed_call),
    ),
    Rule(
        "no-messages",
        _ALL,
        "has no messages",
        "each provider's API reference",
        _whole(lambda sent: sent.get("has_messages") is False),
    ),
)
RULE_BY_ID = {rule.id: rule for rule in RULES}
