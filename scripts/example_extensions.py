"""Diagnoses the example extensions that Pi ships, beside the stand-in, and lists what was said.

    python -m scripts.example_extensions [--together N] PI_VERSION...

Examples that share a quiet install count as quiet. Every alarm is from an example that ran alone.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tests.support.install import LATER_STAND_IN, Install


def alarms_by_example(install: Install, examples: list[Path]) -> Iterator[tuple[str, list[str]]]:
    install.settings(packages=[str(install.solpi)], extensions=list(map(str, examples)))
    findings = install.json("doctor", timeout=600).report["findings"]
    alarms = [found for found in findings if found["severity"] != "info"]
    if not alarms or len(examples) == 1:
        said = [f"{found['severity']} {found['code']}: {found['message']}" for found in alarms]
        yield from ((example.name, said) for example in examples)
        return
    named = [example for example in examples if str(example) in json.dumps(alarms)]
    others = [example for example in examples if example not in named]
    groups = [*([example] for example in named), others] if named else [others[::2], others[1::2]]
    for group in filter(None, groups):
        yield from alarms_by_example(install, group)


def diagnose_examples(version: str, together: int) -> None:
    with tempfile.TemporaryDirectory() as root:
        install = Install(Path(root), version, LATER_STAND_IN)
        examples = sorted(path for path in install.examples.iterdir() if path.suffix != ".md")
        installs = -(-len(examples) // together)
        quiet = 0
        # Neighbours in the alphabet are often rivals, so they go to different installs.
        for first in range(installs):
            for name, alarms in alarms_by_example(install, examples[first::installs]):
                quiet += not alarms
                for alarm in alarms:
                    print(f"{name}: {alarm}", flush=True)
    print(f"Pi {version}: {quiet} of {len(examples)} examples are quiet", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--together", type=int, default=1, help="examples in one install")
    parser.add_argument("versions", nargs="+")
    options = parser.parse_args()
    for version in options.versions:
        diagnose_examples(version, options.together)


if __name__ == "__main__":
    main()
