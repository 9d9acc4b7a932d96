"""The report as one JSON document."""

import io
import json
from collections.abc import Iterable, Iterator
from itertools import islice

from solpi_doctor.report.base import Report

_ITEMS_AT_ONCE = 500


def render(report: Report) -> str:
    return "".join(pieces(report))


def pieces(report: Report, **long_lists: Iterable[object]) -> Iterator[str]:
    """Each of `long_lists` stands in for the report's field of that name, and is never held."""
    fields = report.model_dump()
    document = {key: fields.pop(key) for key in ("schema_version", "command", "ok")} | fields
    if failure := report.failure():
        document["error"] = failure.model_dump()
    for place, (key, value) in enumerate(document.items()):
        yield f'{"," if place else "{"}\n  "{key}": '
        if key in long_lists:
            yield from _list(report, key, iter(long_lists[key]))
        else:
            yield _member(value)
    yield "\n}\n"


def _list(report: Report, key: str, items: Iterator[object]) -> Iterator[str]:
    opening = "["
    while some := tuple(islice(items, _ITEMS_AT_ONCE)):
        dumped = report.but(**{key: some}).model_dump(include={key})[key]
        yield opening + _member(dumped).removeprefix("[").removesuffix("\n  ]")
        opening = ","
    yield "[]" if opening == "[" else "\n  ]"


def _member(value: object) -> str:
    # Pydantic's own encoder refuses the lone surrogates that logs and file names can hold.
    # json.dumps would hold every fragment at once, which is 50 MB more for a large archive.
    text = io.StringIO()
    json.dump(value, text, indent=2)
    # CI runners obey "##[error]" anywhere in a line. The escape spells the same string.
    return text.getvalue().replace("\n", "\n  ").replace("##", r"#\u0023")
