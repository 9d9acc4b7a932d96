"""Pi's trust decision in words, and how the user changes it."""

import json

from solpi_doctor.catalogue.finding import Fix, write_this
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
        "saved": f"trust.json says so for {trust.saved_for}",
        "default": f'defaultProjectTrust is "{"always" if is_trusted else "never"}"',
    }[trust.ground]
    return f"Pi {'trusts' if is_trusted else 'does not trust'} it, as {because}"


def trust_fix(trust: Trust, locations: Locations) -> Fix:
    if trust.ground == "flag":
        return "If you trust this project, start Pi without --no-approve."
    if trust.ground == "extension":
        return "If you trust this project, start Pi with --approve, which overrules extensions."
    steps = "If you trust this project, run /trust in Pi, or start Pi with --approve."
    # A bundle has only the short form of the path, which trust.json does not take.
    if locations.project.startswith("~"):
        return steps
    member = f"{json.dumps(locations.project)}: true"
    return write_this(
        f"{steps} Or add this to the object in {printable(store_path(locations))}:", member
    )
