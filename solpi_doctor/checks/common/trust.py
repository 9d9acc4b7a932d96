"""Pi's trust decision in words, and how the user changes it."""

from solpi_doctor.catalogue.finding import Remedy
from solpi_doctor.checks.common.from_changes import by_members
from solpi_doctor.install.changes import SetFlags, SetKey
from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.trust import Trust, store_path
from solpi_doctor.system.text import printable


def trust_reason(trust: Trust) -> str:
    is_trusted = trust.answer == "yes"
    if trust.answer == "ask":
        return f"Pi would ask about it, because of {trust.guarded[0]}"
    because = {
        "flag": f"{'--approve' if is_trusted else '--no-approve'} was given",
        "nothing-guarded": "it holds nothing that Pi asks about",
        "extension": "an extension decided so",
        "session": "that was decided for this session",
        "saved": f"trust.json says so for {trust.saved_for}",
        "default": f'defaultProjectTrust is "{"always" if is_trusted else "never"}"',
    }[trust.ground]
    return f"Pi {'trusts' if is_trusted else 'does not trust'} it, as {because}"


def trust_fix(trust: Trust, locations: Locations) -> Remedy:
    return _granting(trust, locations).but(needs_consent=True)


def _granting(trust: Trust, locations: Locations) -> Remedy:
    if trust.ground == "flag":
        return Remedy(
            text="If you trust this project, start Pi without --no-approve.",
            changes=(SetFlags(drop=(("--no-approve",),)),),
        )
    approve = (SetFlags(add=("--approve",)),)
    if trust.ground == "extension":
        text = "If you trust this project, start Pi with --approve, which overrules extensions."
        return Remedy(text=text, changes=approve)
    steps = "If you trust this project, run /trust in Pi, or start Pi with --approve."
    # A bundle has only the short form of the path, which trust.json does not take.
    if locations.project.startswith("~"):
        return Remedy(text=steps, changes=approve)
    store = store_path(locations)
    change = SetKey(file=store, keys=(locations.project,), value=True)
    return by_members(f"{steps} Or add this to the object in {printable(store)}:", [change])
