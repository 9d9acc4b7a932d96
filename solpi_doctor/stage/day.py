"""The day that every install plays: what a user does in Pi, scene by scene."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Literal

from solpi_doctor.install.calls import Call, CallOfTool
from solpi_doctor.install.scenes import FORMATS, SceneName
from solpi_doctor.pi.target import HistoryScope
from solpi_doctor.stage.conversation import Conversation
from solpi_doctor.stage.privacy import SaidSoFar
from solpi_doctor.stage.script import OneCall, Script, ToolCall
from solpi_doctor.stage.session_copy import NoCopyError, copy_of_session

Length = Literal["start", "glance", "short", "long"]

_PROMPTS: tuple[SceneName, ...] = ("first-prompt", "second-prompt", "third-prompt")
_UPSETS: tuple[SceneName, ...] = ("custom-message", "abort", "model-change", "narrow")
_SCENES: dict[Length, tuple[SceneName, ...]] = {
    "start": (),
    "glance": ("first-prompt",),
    "short": (*_PROMPTS, "compaction", "new-session", "resume"),
    "long": (*_PROMPTS, *_UPSETS, "compaction", "fork", "reload", "new-session", "resume"),
}
# They differ in subject, since an extension may choose what to add by the prompt's words.
_FIRST = "Run the scripted task."
_SECOND = "What do the notes in this project say about the database and its tests?"
_THIRD = "Explain how the login page should handle errors, and plan a fix."
_LATER = "Go on."
_NARROW_COLUMNS, _COLUMNS = 40, 80


@dataclass(frozen=True)
class DayPlan:
    length: Length
    # The model's part in the first prompt, which holds the trials, and in the second.
    first_script: Script = field(default_factory=Script)
    second_script: Script = field(default_factory=Script)
    # Its latest session is the one that is resumed.
    resumed: HistoryScope | None = None

    # A candidate's entry points, its author's calls, and whether those may be made here.
    candidate: tuple[str, ...] = ()
    calls: tuple[Call, ...] = ()
    is_confined: Callable[[], bool] = lambda: False

    @property
    def scenes(self) -> tuple[SceneName, ...]:
        scenes = list(_SCENES[self.length])
        if self.candidate and self.length == "long":
            # What the calls leave in the history then meets each format, and a narrow screen.
            own: list[SceneName] = ["calls", "formats"] if self.calls else ["formats"]
            at = scenes.index("narrow")
            scenes[at:at] = own
        return ("start", *scenes, "exit")


class _SkippedError(Exception):
    """Its text is a clause that says why."""


def play(talk: Conversation, plan: DayPlan) -> None:
    """All but the exit. `record.scenes` gets each scene that is over, and why if it was skipped."""
    record, user = talk.record, _User(talk, plan)
    talk.script = plan.first_script
    talk.await_start()
    talk.order("start", "ready")
    record.scenes["start"] = ""
    for scene in plan.scenes[1:-1]:
        try:
            user.play(scene)
            record.scenes[scene] = ""
        except (_SkippedError, NoCopyError) as skipped:
            record.scenes[scene] = str(skipped)
        if "request" not in record.times:
            return
        if scene == _PROMPTS[-1]:
            talk.order(scene, "settled")
    if plan.length == "glance":
        talk.order(_PROMPTS[0], "settled")


class _User:
    def __init__(self, talk: Conversation, plan: DayPlan) -> None:
        self._talk, self._plan = talk, plan
        self._scene: SceneName = "start"
        if "resume" in plan.scenes:
            # Finding the latest of many sessions takes a while, so it is done as Pi starts.
            meanwhile = ThreadPoolExecutor(1)
            self._copy = meanwhile.submit(
                copy_of_session, talk.stage, plan.resumed or HistoryScope()
            )
            meanwhile.shutdown(wait=False)

    def play(self, scene: SceneName) -> None:
        self._scene = scene
        scenes: dict[SceneName, Callable[[], object]] = {
            "first-prompt": self._first_prompt,
            "second-prompt": lambda: self._prompt(_SECOND, self._plan.second_script),
            "third-prompt": self._third_prompt,
            "custom-message": lambda: self._prompt(_LATER, order="customMessage"),
            "abort": lambda: self._prompt(_LATER, order="abort"),
            "model-change": lambda: self._then_prompt("changeModel"),
            "calls": self._calls,
            "formats": self._formats,
            "narrow": self._narrow,
            "compaction": self._compact,
            "fork": lambda: self._then_prompt("fork"),
            "reload": lambda: self._then_prompt("reload"),
            "new-session": lambda: self._then_prompt("newSession"),
            "resume": self._resume,
        }
        scenes[scene]()

    def _first_prompt(self) -> None:
        record, script = self._talk.record, self._plan.first_script
        record.times["prompted"] = time.monotonic()
        if not self._prompt(_FIRST, script) and "request" in record.times:
            record.ending = "stopped"
        script.close()
        # What was hidden as the run ended shows only in the next one.
        latest = record.journal.of_type("request", "hid")[-1:]
        if self._plan.length == "glance" and latest and latest[0]["type"] == "hid":
            self._prompt(_LATER)

    def _compact(self) -> None:
        """Twice, since a second compaction builds on the first one's summary."""
        for _ in range(2):
            self._then_prompt("compact")

    def _calls(self) -> None:
        if not self._plan.is_confined():
            raise _SkippedError("nothing confines it here; --allow-foreign-tools permits that")
        for number, call in enumerate(self._plan.calls):
            self._talk.script = Script()
            if isinstance(call, CallOfTool):
                self._talk.script = OneCall(
                    ToolCall(f"scripted{number}", call.tool, call.arguments)
                )
                given = {"tool": call.tool, "text": _LATER}
            else:
                given = {"command": call.command}
            self._order("call", number=number, files=self._plan.candidate, **given)

    def _formats(self) -> None:
        for api in FORMATS:
            if self._order("useFormat", api=api)["isOffered"]:
                self._prompt(_LATER)
        self._order("useFormat")

    def _third_prompt(self) -> None:
        self._prompt(_THIRD)
        # An extension may change the request twice and then settle. One more prompt tells.
        broken = {entry["scene"] for entry in self._talk.record.journal.of_type("prefix")}
        if broken.issuperset(_PROMPTS[1:]):
            self._prompt(_SECOND, order="extraPrompt")

    def _narrow(self) -> None:
        self._then_prompt("resize", columns=_NARROW_COLUMNS)
        self._order("resize", columns=_COLUMNS)

    def _resume(self) -> None:
        copy = self._copy.result()
        self._talk.catch_up()
        record = self._talk.record
        record.resumed = copy.original
        record.before_resume = SaidSoFar.of(record.journal, record.answer, record.stderr)
        self._then_prompt("resume", path=str(copy.put_on(self._talk.stage)))

    def _then_prompt(self, order: str, **given: Any) -> None:
        self._order(order, **given)
        self._prompt(_LATER)

    def _prompt(self, text: str, script: Script | None = None, order: str = "prompt") -> bool:
        """Whether the script was played to its end."""
        self._talk.script = script or Script()
        return bool(self._order(order, text=text).get("isWhole"))

    def _order(self, order: str, **given: Any) -> dict[str, Any]:
        done = self._talk.order(self._scene, order, **given)
        if "skipped" in done:
            raise _SkippedError(done["skipped"])
        if "error" in done:
            self._talk.record.refusals[self._scene] = done
            raise _SkippedError("Pi refused it")
        return done
