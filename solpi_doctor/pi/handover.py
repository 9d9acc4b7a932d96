"""What a running Pi tells the doctor about itself, through the package in `pi_package/`."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AwareDatetime, ConfigDict, Field, StringConstraints

from solpi_doctor.system.model import Frozen

Word = Annotated[str, StringConstraints(max_length=4096, pattern=r"^[^\x00]*$")]
Version = Annotated[str, StringConstraints(pattern=r"^[0-9]{1,9}(\.[0-9]{1,9}){2}[\w.+-]{0,50}$")]
Moment = Annotated[
    AwareDatetime, Field(gt=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(9999, 1, 1, tzinfo=UTC))
]


class _Document(Frozen):
    model_config = ConfigDict(strict=True)


class HandedTool(_Document):
    name: Word
    # The extension's path, or None for Pi's own.
    owner: Word | None
    active: bool
    has_then_run: bool


class HandedProgram(_Document):
    path: Word
    version: Version


class HandOver(_Document):
    """Names and paths only. Other keys are ignored, so that a newer package can add some."""

    version: Literal[1]
    pid: int
    # When Pi last loaded its extensions, which is also when SoL-Pi read its config.
    loaded_at: Moment
    # None where another program embeds Pi.
    pi: HandedProgram | None = None
    # None under another runtime.
    node: HandedProgram | None = None
    project: Word
    trusted: bool
    # Only those about extensions, tools, trust and --no-session.
    flags: tuple[Word, ...] = ()
    session_dir: Word | None = None
    model: Word | None = None
    # Every provider that Pi knows, with those of its models that it has credentials for.
    providers: dict[Word, tuple[Word, ...]] | None = None
    tools: tuple[HandedTool, ...]
