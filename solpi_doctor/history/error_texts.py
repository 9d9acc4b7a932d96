"""What the text of a failed request says: its kind of fault, and what it points at."""

import re

from solpi_doctor.history.facts import RequestFault
from solpi_doctor.pi.sessions.request_errors import kind_of, status_in

# JavaScript's own errors, in V8's and in Bun's words.
CODE_ERROR = re.compile(
    r"is not (?:a function|defined|iterable|a constructor|an object|async iterable)"
    r"|Cannot (?:read|set|destructure) propert|Cannot find (?:module|package)|Cannot convert "
    r"|Cannot access '|Maximum call stack|Converting circular|argument must be of type"
    r"|\b(?:Type|Reference)Error\b(?!: (?:fetch failed|terminated))|ctx is stale"
    r"|No API provider registered"
)
_BILLING = re.compile(
    r"(?i)insufficient.(?:quota|balance|credit|funds)|credit balance|(?:more|out of) credits"
    r"|extra usage|payment required|out of budget|current quota.*platform\.openai|余额不足"
)
_NO_MODEL = re.compile(
    r"(?i)model.?not.?(?:found|supported)|(?:unknown|invalid|unsupported|no such) model"
    r"|\bmodels?\b[^.]{0,80}?(?:not (?:found|exist|supported|available)|deprecated|decommissioned)"
    r"|not a valid model|supported (?:API )?model names"
)
_MESSAGE = re.compile(r"""["'](?:message|detail|error|raw)["']: ?"((?:[^"\\]|\\.)+)""")
# From here on a server repeats the request.
_ECHO = re.compile(r"""(?s)["']?\b(?:input|input_value|body|failed_generation)["']?[:=].*""")
_TOOL_INDEX = re.compile(
    r"(?:function_?[dD]eclarations\[|\btools(?:\[|\.|', )(?!0\]?\.function_?[dD]))(\d{1,4})"
)
_TOOL_NAME = re.compile(r"""(?i)\b(?:function|tool)(?: name)?:? \\*["'`]([^\s"'`\\]{1,128})""")
_QUOTED = re.compile(r"""["'`]([\w.:/-]{3,128})\\*["'`]|\b([a-z]+(?:_[a-z]+)+)\b""")
_MESSAGES = re.compile(
    r"(?i)\b(?:messages|input|contents)(?:\.|\[|', )\d|tool_(?:use|result|call)|tool call"
    r"|function (?:call|response)|\bimages?\b|signature|thinking.? block|encrypted.content"
)
_TOOLS = re.compile(
    r"(?i)schema|grammar|pattern|\btools\b|function.(?:name|declaration)|propert(?:y|ies)"
    r"|invalid.argument|\(no body\)|bad request\W*$"
)
_LIMIT = re.compile(
    r"(?i)(?:context (?:length|size|window)(?: is| of)?(?: only)?|n_ctx\W*|> |limit(?: of|:)"
    r"|allowed|prompt length is|should be \[1,) ?\(?(\d[\d,]{3,9})"
)
_TOO_LONG_A_REPLY = re.compile(
    r"(?i)max_?(?:completion_|output_?)?tokens\b.{0,60}"
    r"(?:too large|exceed|less than|range|at most|[<>])|range of max_tokens"
)
# What Pi sends to any OpenAI-compatible server, and the `compat` setting that stops it.
_COMPAT: dict[str, tuple[str, bool | str]] = {
    r"\bdeveloper\b(?!\.\w)|unexpected message role": ("supportsDeveloperRole", False),
    r"reasoning_content.*(?:must|missing|required)|missing.*reasoning_content": (
        "requiresReasoningContentOnAssistantMessages",
        True,
    ),
    r"reasoning_?effort": ("supportsReasoningEffort", False),
    r"max_completion_tokens(?!\W* instead)": ("maxTokensField", "max_tokens"),
    r"max_completion_tokens\W* instead": ("maxTokensField", "max_completion_tokens"),
    r"stream_options": ("supportsUsageInStreaming", False),
    r"""["'`.]store\b|\bstore["'`:]|: store\b""": ("supportsStore", False),
    r"custom\.strict\b": ("supportsStrictTools", False),
    r"""["'`.]strict\b""": ("supportsStrictMode", False),
    r"prompt_cache_retention": ("supportsLongCacheRetention", False),
    r"eager_input_streaming": ("supportsEagerToolInputStreaming", False),
    r"without finish_reason": ("supportsFinishReason", False),
}


def fault_of(text: str) -> RequestFault | None:
    """None for a limit that lifts by itself."""
    kind, status = kind_of(text), status_in(text)
    if status == 402 or _BILLING.search(text):
        return "billing"
    if kind == "rate_limit":
        return None
    if kind == "context_full":
        return "context_full"
    if status is None and CODE_ERROR.search(text):
        return "code"
    if status == 404 or (kind in ("other", "login") and _NO_MODEL.search(gist_of(text))):
        return "no_model"
    if kind == "other":
        is_refusal = status or re.search(r"(?i)invalid|validation|unsupported|bad request", text)
        return "rejected" if is_refusal else "other"
    return "login" if kind == "login" else "network" if kind == "network" else "server"


def gist_of(text: str) -> str:
    """The innermost message of an error that is wrapped in JSON, less any echo of the request."""
    for _ in range(3):
        if messages := _MESSAGE.findall(text):
            text = re.sub(r"\\(.)", _unescaped, max(messages, key=len))
    return re.sub(r"^\d{3}:? ", "", _ECHO.sub("", text)).strip()


def _unescaped(escape: re.Match[str]) -> str:
    return " " if escape[1] in "nrt" else escape[1]


def tool_index_in(text: str) -> int | None:
    found = _TOOL_INDEX.search(text)
    return int(found[1]) if found else None


def tool_named_in(text: str) -> str | None:
    found = _TOOL_NAME.search(text)
    return found[1] if found else None


def names_in(text: str) -> list[str]:
    """Words in quotes, and those that are spelled like a field."""
    return list(dict.fromkeys(quoted or bare for quoted, bare in _QUOTED.findall(text)))[:10]


def is_about_messages(text: str) -> bool:
    return _MESSAGES.search(text) is not None


def may_be_about_tools(text: str) -> bool:
    """So may a refusal that gives no reason."""
    return _TOOLS.search(text) is not None


def token_limit_in(text: str) -> int | None:
    found = _LIMIT.search(text)
    return int(found[1].replace(",", "")) if found else None


def asks_too_much(text: str) -> bool:
    return _TOO_LONG_A_REPLY.search(text) is not None


def compat_for(text: str) -> tuple[str, bool | str] | None:
    fitting = (cure for sign, cure in _COMPAT.items() if re.search(sign, text, re.IGNORECASE))
    return next(fitting, None)
