"""Faults in what the stage replaces. The tests in machine/ have real Pi confirm each kind."""

from tests.compat.faults import UNVERIFIED, fault
from tests.support.install import write

INVALID = "PI_SETTINGS_INVALID"


@fault("SESSION_DIR_UNUSABLE", names="sessions is a link to nothing")
def sessions_behind_a_dangling_link(install):
    (install.agent / "sessions").symlink_to(install.home / "unmounted")


@fault(INVALID, names="No login works")
def trailing_comma_among_the_logins(install):
    write(install.agent / "auth.json", '{"openai": {"type": "api_key", "key": "k"},}')


@fault(INVALID, UNVERIFIED, names="prompts has the wrong type")
def prompts_as_an_object(install):
    install.settings(prompts={"folder": "x"})


@fault("SHELL_UNAVAILABLE", names="no-such-shell, which does not exist")
def shell_path_that_names_no_file(install):
    install.config(actionFusion=False)
    install.settings(shellPath="~/no-such-shell")


@fault(warnings=f"PACKAGE_MISSING {UNVERIFIED}", names="npm:p2 and 10 more")
def restored_dotfiles(install):
    install.settings(packages=[*(f"npm:p{number}" for number in range(13)), str(install.solpi)])


@fault("FUSION_TOOL_INACTIVE", names="The setting defaultTools leaves out edit", since=(0, 99))
def default_tools_joined_from_two_files(install):
    install.settings(defaultTools=["read", "bash", "write"])
    write(install.project / ".pi/settings.json", {"defaultTools": ["+grep"]})
    install.trust_project()
