"""The report as one JSON document."""

import io
import json

from solpi_doctor.report.base import Report


def render(report: Report) -> str:
    fields = report.model_dump()
    document = {key: fields.pop(key) for key in ("schema_version", "command", "ok")} | fields
    if failure := report.failure():
        document["error"] = failure.model_dump()
    # Pydantic's own encoder refuses the lone surrogates that logs and file names can hold.
    # json.dumps would hold every fragment at once, which is 50 MB more for a large archive.
    text = io.StringIO()
    json.dump(document, text, indent=2)
    # CI runners obey "##[error]" anywhere in a line. The escape spells the same string.
    return text.getvalue().replace("##", r"#\u0023") + "\n"
