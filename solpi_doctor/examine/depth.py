"""How far an examination goes."""

from dataclasses import dataclass

from solpi_doctor.install.calls import Call


@dataclass(frozen=True)
class Depth:
    """How hard the mechanisms are tried. `Target.trials` says whether they are at all."""

    # Also a timeout, and the stored object.
    is_long: bool = False
    # More scenes, and a second try at those that a crash cut off.
    has_long_day: bool = False
    also_without_session: bool = False
    allow_foreign_tools: bool = False
    # A candidate's entry points. The long day then has each provider's format, and these calls.
    candidate: tuple[str, ...] = ()
    calls: tuple[Call, ...] = ()
