"""What the scripted model is asked, and what it can reply."""

from dataclasses import dataclass
from typing import Any, Literal

from solpi_doctor.install.scenes import Extent, SceneName

# In a command, with the name of a tool after it: the probe looks at the shell that gets it.
SHELL_MARK = "solpi-doctor-shell"


@dataclass(frozen=True)
class ModelMessage:
    role: str
    text: str
    call_id: str | None
    is_error: bool


@dataclass(frozen=True)
class Request:
    """A request to a model. It holds unscrubbed content, and is never a fact."""

    # "side" is any but the session's own, such as the reducer's or that for a summary.
    kind: Literal["main", "side"]
    # As Pi has them, before the provider's code and payload hooks.
    messages: tuple[ModelMessage, ...]
    scene: SceneName = "start"
    # Its `provider`, `id` and `api`. None where an extension called a provider without Pi.
    model: dict[str, str] | None = None
    extent: Extent = "context"
    # After every hook, and its length as JSON. None if only the context was seen.
    body: Any = None
    chars: int | None = None

    @classmethod
    def of(cls, asked: dict[str, Any]) -> "Request":
        messages = (
            ModelMessage(raw["role"], raw["text"], raw.get("toolCallId"), bool(raw.get("isError")))
            for raw in asked["messages"]
        )
        names = ("kind", "scene", "model", "extent", "body", "chars")
        return cls(messages=tuple(messages), **{key: asked[key] for key in names if key in asked})


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    # The size of the context that the reply reports.
    tokens: int = 100
    # The model's context window is widened to this, for a trial that needs a long history.
    least_window: int = 0
    # It is what a real model would say to this side request, which few replies are.
    is_apt: bool = False


class Script:
    """The plain probe's script: one reply, and no tool call."""

    # Lets the run end as soon as Pi is idle, with no wait for a request that may still come.
    is_over = False

    def reply(self, request: Request) -> Reply:
        self.is_over = self.is_over or request.kind == "main"
        return Reply("Done.")

    def close(self) -> None:
        """Pi has gone idle, and will ask no more."""


class OneCall(Script):
    def __init__(self, call: ToolCall) -> None:
        self._calls = [call]

    def reply(self, request: Request) -> Reply:
        if request.kind == "main" and self._calls:
            return Reply(calls=(self._calls.pop(),))
        return super().reply(request)
