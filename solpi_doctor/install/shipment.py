"""How a candidate reaches its users, and what is lost on the way."""

from typing import Literal

from solpi_doctor.install.calls import Call
from solpi_doctor.pi.source.facts import Declared
from solpi_doctor.system.json.file import JsonProblem
from solpi_doctor.system.model import Frozen

# For a checkout: the files that npm would publish, those that git tracks, or all as they lie.
CheckoutRoute = Literal["npm", "git", "folder"]
Route = Literal[CheckoutRoute, "tarball", "registry"]


class Shipment(Frozen):
    route: Route
    # As the user knows it: a checkout, a tarball or npm:NAME.
    name: str
    # The checkout's files that users do not get, from its root and with forward slashes.
    left_out: frozenset[str] = frozenset()
    # Each import that only the checkout can resolve: the importer, the specifier and the file.
    lost_imports: tuple[tuple[str, str, str], ...] = ()
    # What Pi would load from the checkout, and will not find.
    lost_entries: tuple[str, ...] = ()
    # What the manifest names for Pi as skills, prompts or themes, of which no file is shipped.
    lost_resources: tuple[Declared, ...] = ()
    # Packages that the manifest names only where Pi installs none. `wanted` is that place.
    not_installed: tuple[Declared, ...] = ()
    # The manifest's `files`, if it has that.
    file_list: Declared | None = None
    # The manifest's script that builds it.
    build_script: str | None = None
    # A clause: why the checkout was tried as it lies, in place of what users get.
    failure: str | None = None
    # The author's own calls, the line of each, and what keeps their file from being used.
    calls: tuple[Call, ...] = ()
    call_lines: tuple[int | None, ...] = ()
    calls_problem: JsonProblem | None = None
