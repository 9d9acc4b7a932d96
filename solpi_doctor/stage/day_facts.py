"""From the record of a run to what was played, and with which model."""

from collections.abc import Callable

from solpi_doctor.install.scenes import FORMATS, Day, Scene, SceneName, UsedModel
from solpi_doctor.stage.record import RunRecord
from solpi_doctor.system.secrets import scrub

_FATAL_ENDINGS = ("timeout", "stalled", "exited")


def day_of(record: RunRecord, safe: Callable[[str], str]) -> Day:
    return Day(
        scenes=tuple(_scene(record, name, safe) for name in record.planned),
        in_terminal=record.has_terminal,
        model=_used_model(record),
        formats=_formats(record),
    )


def _scene(record: RunRecord, name: SceneName, safe: Callable[[str], str]) -> Scene:
    if name in record.scenes:
        why = record.scenes[name]
        if refusal := record.refusals.get(name):
            why += f" ({safe(refusal['error'])})"
        return Scene(name=name, result="skipped" if why else "played", why=why)
    if name != record.scene:
        return Scene(name=name, result="not-reached")
    return Scene(name=name, result="cut-short" if record.ending in _FATAL_ENDINGS else "played")


def _used_model(record: RunRecord) -> UsedModel | None:
    first = next((request for request in record.requests if request.kind == "main"), None)
    if first is None or first.model is None:
        return None
    names = {key: scrub(name) for key, name in first.model.items()}
    is_default = bool(record.answer.get("isDefaultModel"))
    return UsedModel(
        **names,
        extent=first.extent,
        is_default=is_default,
        is_login_lent=bool(record.answer.get("isLoginLent")),
    )


def _formats(record: RunRecord) -> tuple[str, ...]:
    built = (one for one in record.requests if one.scene == "formats" and one.extent != "context")
    apis = {request.model["api"] for request in built if request.model}
    return tuple(api for api in FORMATS if api in apis)
