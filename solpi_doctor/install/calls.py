"""An author's own calls of a package's tools and commands, and how each came out."""

from typing import Any, Literal

from pydantic import ConfigDict, Field

from solpi_doctor.system.model import Frozen

CALLS_FILE = "solpi-doctor.json"
_MOST_CALLS = 50


class _Call(Frozen):
    model_config = ConfigDict(extra="forbid")

    contains: str = Field(default="", description="Text that the call's output must hold.")
    fails: bool = Field(default=False, strict=True, description="Whether it must end in an error.")


class CallOfTool(_Call):
    tool: str = Field(min_length=1, description="The name of one of the package's tools.")
    arguments: dict[str, Any] = Field(default_factory=dict, description="What the model passes.")


class CallOfCommand(_Call):
    command: str = Field(pattern=r"^/\S", description="As a user types it, such as `/todos all`.")


Call = CallOfTool | CallOfCommand


class CallsFile(Frozen):
    """Calls that solpi-doctor makes of a package's own tools and commands, in this order."""

    model_config = ConfigDict(extra="forbid", title=CALLS_FILE)

    schema_address: str = Field(default="", alias="$schema")
    calls: tuple[Call, ...] = Field(min_length=1, max_length=_MOST_CALLS)


class CallOutcome(Frozen):
    # The tool, or the command with its slash.
    name: str
    result: Literal["passed", "failed", "not-run"]
    # A clause. It quotes no output.
    detail: str = ""


def name_of_call(call: Call) -> str:
    return call.tool if isinstance(call, CallOfTool) else call.command.split()[0]
