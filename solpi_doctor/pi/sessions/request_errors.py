"""Why a request to the model failed, in a word. The provider's own text is never kept."""

import re

from solpi_doctor.pi.sessions.entries import LoggedMessage

_READ_CHARS = 2000
# The first that matches wins: a 429 may speak of tokens, and a 504 of a timeout.
_KINDS = {
    "rate_limit": r"\b429\b|rate.?limit|too many requests|quota|usage.?limit|resource.?exhausted",
    "timeout": r"\b(?:408|504)\b|timed?.?out|deadline.?exceeded",
    "login": r"\b40[13]\b|unauthori[sz]ed|authentication|api.?key|not configured",
    "context_full": r"context.(?:length|window|size)|(?:prompt|input) is too long|too many tokens",
    "server": r"\b5(?:0[0-3]|2[0-9])\b|overloaded|(?:server|internal).?error|unavailable",
    "network": r"connection|fetch failed|network|socket|terminated|\bECONN|\bENOTFOUND",
}


def is_abort(reply: LoggedMessage) -> bool:
    """Older Pi records an abort as an error."""
    if reply.stop_reason == "error":
        return "aborted" in reply.error_message and "timeout" not in reply.error_message
    return reply.stop_reason == "aborted"


def error_kind(reply: LoggedMessage) -> str:
    text = reply.error_message[:_READ_CHARS]
    for kind, pattern in _KINDS.items():
        if re.search(pattern, text, re.IGNORECASE):
            return kind
    return "other"
