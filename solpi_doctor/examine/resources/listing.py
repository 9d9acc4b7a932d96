"""Where resources are listed, and how many of one list are judged."""

from solpi_doctor.pi.host import Host
from solpi_doctor.pi.settings import SettingsFile

MOST_ENTRIES = 200


def settings_in_force(host: Host) -> list[SettingsFile]:
    return [host.files[scope] for scope in host.scopes(host.trust.headless)]
