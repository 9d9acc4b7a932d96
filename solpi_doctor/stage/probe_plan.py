"""plan.json: what the probe must be told, since it sees only the stage."""

import json
import os
from pathlib import Path
from typing import Any

from solpi_doctor.pi.host import Host
from solpi_doctor.pi.inventory import Extension, Inventory
from solpi_doctor.pi.trust import SKILLS_FOLDER, TRUST_STORE, store_path
from solpi_doctor.stage.contents import PIS_FOLDERS, resources_plan, shell_settings
from solpi_doctor.stage.control import Control
from solpi_doctor.stage.credentials import CREDENTIAL_FILES
from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.script import SHELL_MARK
from solpi_doctor.system.files import is_within


def write_plan(
    stage: Stage,
    host: Host,
    inventory: Inventory,
    route: tuple[str, str],
    tries_route: bool,
    control: Control | None,
) -> None:
    real = host.locations
    never_lent = [os.path.join(real.agent_dir, "sessions"), store_path(real)]
    if stage.agent_dir != stage.usual_agent_dir:
        # The usual folder may be that of a second set-up.
        private = ("sessions", TRUST_STORE, *CREDENTIAL_FILES)
        never_lent += (os.path.join(real.usual_agent_dir, name) for name in private)
    if real.session_dir_override:
        never_lent.append(real.session_dir_override)
    if not host.trust.headless:
        never_lent += [real.project_dir, os.path.join(real.project, SKILLS_FOLDER)]
    bases = (real.agent_dir, real.project_dir)
    plan = {
        "route": route,
        "triesRoute": tries_route,
        "flags": host.flags.model_dump(),
        "shell": shell_settings(host) | {"mark": SHELL_MARK},
        "standIns": [(str(ours), theirs) for ours, theirs in stage.stand_ins.items()],
        "agentDirs": {"own": str(stage.agent_dir), "usual": str(stage.usual_agent_dir)},
        "neverLent": never_lent,
        "neverListed": [os.path.join(base, name) for base in bases for name in PIS_FOLDERS],
        "owners": [_owner(extension, inventory) for extension in inventory.loading],
        "resources": resources_plan(host),
        "control": control and control.for_probe(stage, host),
        "pisFolders": _pis_folders(host),
    }
    (stage.root / "plan.json").write_text(json.dumps(plan))


def _owner(extension: Extension, inventory: Inventory) -> dict[str, Any]:
    """Code in `folder` counts as this extension's."""
    roots = (os.path.realpath(package.path) for package in inventory.packages)
    file = Path(extension.real_path)
    own = file.parent if file.stem in ("index", "main") else file
    folder = next((root for root in roots if is_within(file, root)), str(own))
    return {"path": extension.path, "file": str(file), "folder": folder}


def _pis_folders(host: Host) -> list[str]:
    """Pi's own dependencies may lie beside it, in the outermost node_modules above it."""
    if not host.pi or not host.pi.package_dir:
        return []
    folder = Path(os.path.realpath(host.pi.package_dir))
    stores = [above for above in folder.parents if above.name == "node_modules"]
    return [str(stores[-1] if stores else folder)]
