"""Every benchmark in turn: python -m scripts.benchmark"""

from scripts.benchmark import archive, install, packages, pi_package, profile, sessions

for part in (install, packages, profile, pi_package, archive, sessions):
    part.main()
