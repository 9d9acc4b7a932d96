"""From what the user named to the folder that is tried."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from solpi_doctor.examine.install_files import InstallFiles
from solpi_doctor.examine.npm import FetchError, Npm
from solpi_doctor.examine.shipping.archives import TARBALL_ENDINGS, fetched, unpacked
from solpi_doctor.examine.shipping.calls_file import with_calls
from solpi_doctor.examine.shipping.copying import copy_dependencies, copy_files
from solpi_doctor.examine.shipping.file_lists import AS_IT_LIES, files_in, published, tracked
from solpi_doctor.examine.shipping.limits import Tally
from solpi_doctor.examine.shipping.omissions import absent_resources, with_manifest, with_omissions
from solpi_doctor.examine.shipping.relocation import Value, relocated
from solpi_doctor.install.shipment import CheckoutRoute, Route, Shipment
from solpi_doctor.pi.manifest import read_manifest, text_at
from solpi_doctor.pi.source.candidate import Candidate
from solpi_doctor.stage.folder import empty_stage
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.files import absolute, relative


@dataclass(frozen=True)
class Delivery:
    folder: str
    shipment: Shipment
    # For each temp path, what a report calls it.
    names: dict[str, str] = field(default_factory=dict)

    @property
    def checkout(self) -> str | None:
        """The author's folder, where that is what was named."""
        return None if self.shipment.route in ("tarball", "registry") else self.shipment.name

    def retold(self, value: Value) -> Value:
        return relocated(value, self.names)

    def shipment_of(self, candidate: Candidate) -> Shipment:
        is_copy = self.shipment.route in ("npm", "git")
        shipment = with_omissions(self.shipment, candidate) if is_copy else self.shipment
        if shipment.route in ("tarball", "registry"):
            shipment = shipment.but(lost_resources=tuple(absent_resources(self.folder)))
        # The file of calls need not be shipped.
        return with_calls(shipment, self.checkout or self.folder)


def scratch_npm(files: InstallFiles, cleanup: ExitStack) -> Npm:
    try:
        scratch = cleanup.enter_context(empty_stage(files.setup.locations, sandbox=False))
    except OSError as error:
        why = error.strerror or error
        raise UsageError(f"No temp folder can be made ({why}). Set TMPDIR.") from None
    return Npm(scratch, files.facts.toolchain)


def deliver(
    asked: str,
    ships_by: CheckoutRoute | None,
    files: InstallFiles,
    cleanup: ExitStack,
    announce: Callable[[str], None],
) -> Delivery:
    """The folder lasts until `cleanup` is closed."""
    name = asked if asked.startswith("npm:") else absolute(asked)
    route = _route(name, ships_by)
    shipment = Shipment(route=route, name=name)
    if route == "folder":
        return Delivery(name, with_manifest(shipment, name))
    npm = scratch_npm(files, cleanup)
    try:
        if route == "registry":
            folder = fetched(name, npm, announce)
        elif route == "tarball":
            folder = unpacked(Path(name), name, npm, announce)
        else:
            folder, shipment = _copy(shipment, npm)
    except (FetchError, OSError) as error:
        why = f"{error.strerror or error}." if isinstance(error, OSError) else str(error)
        if route in ("registry", "tarball"):
            raise UsageError(f"{name} could not be installed. {why}") from None
        return Delivery(name, with_manifest(shipment.but(route="folder", failure=why), name))
    bases = (files.setup.locations.agent_dir, files.setup.locations.project_dir)
    spellings = sorted((relative(str(folder), base) for base in bases), key=len, reverse=True)
    names = dict.fromkeys([*spellings, str(folder), folder.as_posix()], name)
    names[str(npm.scratch.root / "store")] = name
    return Delivery(str(folder), with_manifest(shipment, str(folder)), names)


def _route(name: str, ships_by: CheckoutRoute | None) -> Route:
    if name.startswith("npm:"):
        route: Route = "registry"
    elif not os.path.exists(name):
        raise UsageError(f"There is no checkout at {name}. Give a folder, a tarball or npm:NAME.")
    elif os.path.isdir(name):
        return ships_by or _usual_route(name)
    else:
        route = "tarball" if name.lower().endswith(TARBALL_ENDINGS) else "folder"
    if ships_by not in (None, route):
        raise UsageError("--ships-by is for a folder.")
    return route


def _usual_route(checkout: str) -> CheckoutRoute:
    manifest = read_manifest(checkout)
    if text_at(manifest, "name") and text_at(manifest, "version") and not manifest.get("private"):
        return "npm"
    return "git" if os.path.exists(os.path.join(checkout, ".git")) else "folder"


def _copy(shipment: Shipment, npm: Npm) -> tuple[Path, Shipment]:
    checkout, scratch = shipment.name, npm.scratch
    present = list(files_in(checkout, Tally(checkout, AS_IT_LIES)))
    is_npm = shipment.route == "npm"
    listed = published(checkout, present, npm) if is_npm else tracked(checkout, scratch)
    # Node and Pi's loader treat what lies in a node_modules differently.
    copy = scratch.root / "store" / ("node_modules" if is_npm else "git") / Path(checkout).name
    tally = Tally(f"{checkout}, with its dependencies,", AS_IT_LIES)
    copy_files(checkout, listed.intersection(present), copy, tally)
    copy_dependencies(checkout, copy, tally)
    return copy, shipment.but(left_out=frozenset(present) - listed)
