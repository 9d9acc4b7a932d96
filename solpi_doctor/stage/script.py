"""What the scripted model is asked, and what it can reply."""

from dataclasses import dataclass
from typing import Any, Literal

PROBE_NAME = "solpi-doctor"
REDUCER_MODEL = "reducer"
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
    # "side" is any other use of the main model, such as a compaction's summary.
    kind: Literal["main", "reducer", "side"]
    messages: tuple[ModelMessage, ...]

    @classmethod
    def of(cls, asked: dict[str, Any]) -> "Request":
        messages = (
            ModelMessage(raw["role"], raw["text"], raw.get("toolCallId"), bool(raw.get("isError")))
            for raw in asked["messages"]
        )
        return cls(asked["kind"], tuple(messages))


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


class Script:
    """The plain probe's script: one reply, and no tool call."""

    # Lets the run end as soon as Pi is idle, with no wait for a request that may still come.
    is_over = False

    def reply(self, request: Request) -> Reply:
        self.is_over = self.is_over or request.kind == "main"
        return Reply("Done.")
