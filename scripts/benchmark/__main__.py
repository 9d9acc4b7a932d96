"""Every benchmark in turn: python -m scripts.benchmark"""

from scripts.benchmark import archive, install, sessions

for part in (install, archive, sessions):
    part.main()
