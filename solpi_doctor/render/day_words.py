"""What was played on the stage, and with which model."""

from collections.abc import Iterator

from solpi_doctor.install.scenes import Day, Extent, SceneName, UsedModel
from solpi_doctor.system.text import counted

_NAMES: dict[SceneName, str] = {
    "custom-message": "an extension's turn",
    "abort": "an abort",
    "model-change": "/model",
    "narrow": "40 columns",
    "compaction": "/compact",
    "fork": "/fork",
    "reload": "/reload",
    "new-session": "/new",
    "resume": "/resume",
    "exit": "exit",
}
_UNSEEN: dict[Extent, str] = {
    "body": "",
    "payload": "its requests were seen only up to the last hook",
    "context": "its provider's own code and payload hooks were not run",
}


def day_rows(day: Day | None) -> Iterator[tuple[str, str]]:
    if day and day.model:
        yield "Model", _model(day.model)
    if day and day.played:
        yield "Played", _scenes(day)


def _model(model: UsedModel) -> str:
    remarks = ["assumed, as there is no login"] if model.is_default else []
    remarks += filter(None, [_UNSEEN[model.extent]])
    return f"{model.provider}/{model.id}" + (f" ({'; '.join(remarks)})" if remarks else "")


def _scenes(day: Day) -> str:
    prompts = sum(name.endswith("-prompt") for name in day.played)
    played = [counted(prompts, "prompt") if prompts else "the start"]
    played += (_NAMES[name] for name in day.played if name in _NAMES)
    words = f"{', '.join(played)}, {'in the terminal UI' if day.in_terminal else 'over RPC'}"
    if day.set_aside:
        words += f"; after a crash, without {counted(len(day.set_aside), 'extension')}"
    for scene in day.scenes:
        if scene.result == "skipped":
            words += f"; not {_NAMES.get(scene.name, f'the {scene.name}')}: {scene.why}"
    return words
