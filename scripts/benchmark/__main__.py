"""Every benchmark in turn: python -m scripts.benchmark"""

from scripts.benchmark import (
    archive,
    fix_plan,
    history,
    install,
    memory,
    packages,
    pi_package,
    profile,
    sessions,
)

for part in (install, history, packages, fix_plan, profile, pi_package, archive, sessions, memory):
    part.main()
