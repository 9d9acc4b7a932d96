"""Why a request to the model failed, in a word. The provider's own text is never kept."""

import re

from solpi_doctor.pi.sessions.entries import LoggedMessage

_READ_CHARS = 2000
# Only where a status is written as one: a body also has numbers such as `messages.401`.
_STATUS = re.compile(
    r"^(?:[\w .-]{0,40}?(?:[Ee]rror|failed):? )?[(<]?([45]\d\d)(?![\w.,])"
    r"""|(?i:\bHTTP(?:/[\d.]+)?|\bstatus(?:.?code)?|\bcode)\\*["']?[:= ]+\\*"?([45]\d\d)(?![\w.])"""
)
# It takes every text that Pi takes for an overflow, and compacts after.
_OVERFLOW = (
    r"(?:prompt|input)(?: is)? too long|prompt exceeds max|\brequest_too_large\b|too many tokens"
    r"|decoded body exceeds|exceeds the (?:limit of \d|maximum number of tokens)"
    r"|context.(?:length|window|size)|input token count.*exceeds|maximum prompt length"
    r"|reduce the length of the messages|allowed input length|range of input length"
    r"|model token limit|token limit exceeded"
)
_THROTTLED = r"rate.?limit|too many requests|^throttling"
_BY_STATUS = {401: "login", 403: "login", 408: "timeout", 413: "context_full", 504: "timeout"}
# For a text with no status. The first that matches wins.
_BY_WORDS = {
    "timeout": r"timed?.?out|deadline.?exceeded",
    "login": r"(?:un|not )authori[sz]ed|authenticat|api.?key|not configured|credentials|oauth"
    r"|invalid_grant|(?:security|access|refresh) token|token (?:has |is )?expired|/login",
    "server": r"overloaded|(?:server|internal|api).?error|unavailable|upstream|bad gateway"
    r"|returned (?:an )?error|at capacity|high demand|stream (?:ended|disconnected)|ended without",
    "network": r"connection|fetch failed|network|socket|terminated|certificate|getaddrinfo"
    r"|\bE(?:CONN|NOTFOUND|PIPE|AI_AGAIN)|other side closed",
}


def is_abort(reply: LoggedMessage) -> bool:
    """Older Pi records an abort as an error."""
    if reply.stop_reason == "error":
        return is_abort_text(reply.error_message)
    return reply.stop_reason == "aborted"


def is_abort_text(text: str) -> bool:
    return "aborted" in text and "timeout" not in text and not status_in(text)


def error_kind(reply: LoggedMessage) -> str:
    return kind_of(reply.error_message)


def status_in(text: str) -> int | None:
    found = _STATUS.search(text[:_READ_CHARS])
    return int(found[1] or found[2]) if found else None


def kind_of(text: str) -> str:
    status = status_in(text)

    def says(pattern: str) -> bool:
        return re.search(pattern, text[:_READ_CHARS], re.IGNORECASE) is not None

    if status == 429 or says(_THROTTLED):
        return "rate_limit"
    if says(_OVERFLOW):
        return "context_full"
    if says(r"quota|usage.?limit|resource.?exhausted"):
        return "rate_limit"
    if status is None:
        return next((kind for kind, pattern in _BY_WORDS.items() if says(pattern)), "other")
    # Google refuses a key with 400.
    if says(r"api.?key (?:not valid|expired)|(?:invalid|incorrect).api.?key"):
        return "login"
    return _BY_STATUS.get(status, "server" if status >= 500 else "other")
