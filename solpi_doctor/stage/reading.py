"""From the raw record of a run to facts that are safe to report."""

from collections.abc import Iterator
from typing import Any

from solpi_doctor.install.probe import (
    Denial,
    Effect,
    Handler,
    Loaded,
    Probe,
    Race,
    Route,
    ShellMatch,
    Tool,
)
from solpi_doctor.stage.day_facts import day_of
from solpi_doctor.stage.ending import EndReader
from solpi_doctor.stage.extension_errors import ErrorReader
from solpi_doctor.stage.guarding import confinement_shown
from solpi_doctor.stage.handlers import handler_in, is_builtin
from solpi_doctor.stage.privacy import without_later_paths
from solpi_doctor.stage.record import PROBE_EXTENSION
from solpi_doctor.stage.run_reader import RunReader

_MOST_DENIALS = 100


class RecordReader(RunReader):
    def probe(self, route: tuple[str, str]) -> Probe:
        answer = self.record.answer
        run = (self.record, self.stage, self.environment, self.quoter)
        errors, end = tuple(dict.fromkeys(ErrorReader(*run).errors())), EndReader(*run)
        outcome, why = end.outcome(errors)
        asked = answer.get("route")
        probe = Probe(
            outcome=outcome,
            why=why,
            culprit=end.culprit() if outcome in ("timeout", "failed") else None,
            pi_version=answer.get("version"),
            node_version=answer.get("node"),
            trusted=answer.get("trusted"),
            tools=tuple(map(self._tool, answer["tools"])) if "tools" in answer else None,
            extensions=self._extensions(),
            errors=errors,
            route=asked and Route(provider=route[0], model=route[1], **asked),
            confinement=confinement_shown(self.stage),
            effects=tuple(dict.fromkeys(self._effects())),
            shortfalls=tuple(dict.fromkeys(self._denials()))[:_MOST_DENIALS],
            shells=self._shells(),
            unfinished=end.unfinished(),
            races=tuple(dict.fromkeys(self._races())),
            day=day_of(self.record, self.quoter.safe),
            has_resources=answer.get("hasResources"),
        )
        before = self.record.before_resume
        return without_later_paths(probe, before, self.stage.unstaged) if before else probe

    def _tool(self, raw: dict[str, Any]) -> Tool:
        answer, name = self.record.answer, raw["name"]
        sent, owner = answer.get("sent"), raw.get("owner")
        return Tool(
            name=name,
            owner=None if not owner or is_builtin(owner) else self.stage.unstaged(owner),
            active=raw["active"],
            has_then_run=raw["thenRun"],
            sent=None if sent is None else name in sent,
            sent_then_run=None if sent is None else sent.get(name, False),
            hidden_by=handler_in(answer["hiddenBy"].get(name)),
            stripped_by=handler_in(answer["strippedBy"].get(name)),
        )

    def _extensions(self) -> tuple[Loaded, ...] | None:
        if "extensions" not in self.record.answer:
            return None
        return tuple(
            Loaded(**raw, builtin=is_builtin(raw["path"]))
            for raw in self.record.answer["extensions"]
            if raw["path"] != PROBE_EXTENSION
        )

    def _shells(self) -> dict[str, ShellMatch]:
        journal = self.record.journal
        tools = (entry["tool"] for entry in journal.of_type("shell"))
        return {tool: match for tool in tools if (match := journal.shell_of(tool))}

    def _races(self) -> Iterator[Race]:
        for entry in self.record.journal.of_type("race"):
            if handler := handler_in(entry):
                yield Race(handler=handler, ms=int(float(entry["ms"])))

    def _effects(self) -> Iterator[Effect]:
        for entry in self.record.journal.of_type("effect"):
            if handler := handler_in(entry):
                yield Effect(handler=handler, kind=entry["kind"])

    def _denials(self) -> Iterator[Denial]:
        for entry in self.record.journal.of_type("blocked", "withheld", "lacked"):
            handler = Handler(path=entry.get("path", ""), event=entry.get("event"))
            if entry["type"] == "withheld":
                yield Denial(handler=handler, kind="file", what=entry["real"], why=entry["why"])
            elif entry["type"] == "lacked":
                yield Denial(handler=handler, kind="model", what=entry["what"])
            else:
                yield Denial(
                    handler=handler, kind=entry["kind"], what=self.quoter.safe(entry["what"])
                )
