"""Faults of the launcher and of the environment."""

from tests.compat.faults import UNVERIFIED, fault
from tests.support import launchers
from tests.support.install import SOUND_PI, write

BROKEN = "PI_ENVIRONMENT_BROKEN"


@fault(BROKEN, UNVERIFIED, names="unset NODE_OPTIONS", only=(SOUND_PI,))
def node_options_that_require_a_missing_file(install):
    install.env["NODE_OPTIONS"] = "--require /gone.js"


@fault("NODE_TOO_OLD", UNVERIFIED, names="project/.tool-versions", only=(SOUND_PI,))
def a_project_that_pins_an_old_node(install):
    launchers.mise(install)
    write(install.project / ".tool-versions", "# For the build\nnodejs 20.99.0\n")
