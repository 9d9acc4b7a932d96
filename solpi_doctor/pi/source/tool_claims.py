"""A guess, from source text alone, at which of SoL-Pi's tools an extension claims."""

import re

from solpi_doctor.system.files import text_or_empty

_NAMED = re.compile(r"""\bname:\s*["'`](edit|write|bash|obs_recall|update_plan)["'`]""")
_REBUILT = re.compile(r"\bcreate(Edit|Write|Bash)Tool\w*\(")


def suspected_tools(file: str) -> tuple[str, ...]:
    text = text_or_empty(file)
    if "registerTool" not in text:
        return ()
    return tuple(sorted({*_NAMED.findall(text), *map(str.lower, _REBUILT.findall(text))}))
