from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
CAPTURES = REPOSITORY / "tests" / "captures"
CACHE = REPOSITORY / ".cache"
NODE = CACHE / "node22" / "bin" / "node"
CAPTURED_PROJECT = "/home/user/project"
