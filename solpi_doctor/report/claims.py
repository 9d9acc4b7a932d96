"""One tool's claimants, as `graph` and `preflight` report them."""

from solpi_doctor.system.model import Frozen

BUILTIN = "builtin"


class Contest(Frozen):
    """Extensions are named by path. Pi's own version of a tool is the loser "builtin"."""

    tool: str
    winner: str
    losers: tuple[str, ...]
    sent: bool | None
