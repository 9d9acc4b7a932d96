"""From the record of a run to the costs of its extensions."""

import os
import sys
from typing import Any

from solpi_doctor.examine.request_parts import request_parts
from solpi_doctor.install.costs import LOAD, Costs, ExtensionCost, Leftover, Span
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.stage.live import Run
from solpi_doctor.stage.record import PROBE_EXTENSION, RunRecord

Raw = dict[str, Any]


def costs_seen(facts: InstallFacts, run: Run) -> Costs:
    record, loaded = run.record, facts.probe.extensions
    if record is None or loaded is None or not facts.probe.has_started:
        return Costs()
    paths = (extension.path for extension in loaded if not extension.builtin)
    return Costs(
        extensions=tuple(_cost_of(path, record.answer) for path in paths),
        start=_start(record),
        request_chars=record.answer["sizes"].get("total"),
        parts=request_parts(facts, record.answer["sizes"]),
        load_per_core=_load_per_core(),
    )


def _cost_of(path: str, answer: Raw) -> ExtensionCost:
    times, sizes = answer["times"], answer["sizes"]
    spans = [_span(hook) for hook in times["hooks"] if hook["path"] == path]
    timed_by_pi = times["pis"].get(path, {})
    if timed_by_pi:
        # Pi's own figures end with the factory, and the probe's only where the next load begins.
        load = times["loads"].get(path, {}) | {"ms": sum(timed_by_pi.values())}
        spans.insert(0, _span(load | {"event": LOAD, "phase": "start"}))
    leftovers = (_leftover(raw) for raw in answer.get("leftovers", ()) if raw["path"] == path)
    return ExtensionCost(
        path=path,
        spans=tuple(spans),
        factory_ms=timed_by_pi.get("factory", 0),
        tool_chars=_chars(sizes, path, "tools"),
        text_chars=_chars(sizes, path, "tool-lines", "hooks"),
        leftovers=tuple(dict.fromkeys(leftovers)),
    )


def _chars(sizes: Raw, path: str, *kinds: str) -> int | None:
    own = (part for part in sizes["parts"] if part.get("path") == path and part["kind"] in kinds)
    return sum(part["chars"] for part in own) if "total" in sizes else None


def _start(record: RunRecord) -> Span | None:
    """Less the probe's own factory. Its import brings in what any first extension would."""
    times = record.answer["times"]
    if PROBE_EXTENSION not in times["pis"]:
        return None
    whole = _span(times["start"] | {"event": "start", "phase": "start"})
    probes_load = record.loader.loads.get(os.path.realpath(PROBE_EXTENSION))
    return whole.but(
        ms=round(whole.ms - times["pis"][PROBE_EXTENSION].get("factory", 0), 1),
        compiled=whole.compiled or bool(probes_load and probes_load.was_cold),
    )


def _span(raw: Raw) -> Span:
    ms, queued = round(raw["ms"], 1), raw.get("queued")
    return Span(
        event=raw["event"],
        phase=raw["phase"],
        ms=ms,
        cpu_ms=round(raw.get("cpu", ms), 1),
        queued_ms=None if queued is None else min(round(float(queued), 1), ms),
        compiled=bool(raw.get("compilations")),
        hindered=bool(raw.get("hindered")),
    )


def _leftover(raw: Raw) -> Leftover:
    ms = raw.get("ms")
    return Leftover(
        kind=raw["kind"],
        event=raw.get("event"),
        ms=round(ms) if ms else None,
        may_end=raw["mayEnd"],
    )


def _load_per_core() -> float:
    if sys.platform == "win32":
        # Windows keeps no load average.
        return 0.0
    return round(os.getloadavg()[0] / (os.cpu_count() or 1), 2)
