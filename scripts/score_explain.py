"""Count the texts for which `explain` leads with a right code, a wrong one, or none."""

import argparse
import json
from collections import Counter
from pathlib import Path

from solpi_doctor.commands.explain import explain_text


def verdict_on(labels: list[str], lead: str | None) -> str:
    if lead:
        return "right" if lead in labels else "wrong"
    return "silent, though a code fits" if labels else "silent, and no code fits"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help='a JSON list of {"text", "codes", "package"?}')
    parser.add_argument("--misses", action="store_true", help="also print each miss")
    options = parser.parse_args()
    texts = json.loads(options.file.read_bytes())
    verdicts: Counter[str] = Counter()
    for labelled in texts:
        report = explain_text(labelled["text"])
        lead = report.matches[0].code if report.matches else None
        found = [verdict_on(labelled["codes"], lead)]
        package = report.packages[0] if report.packages else None
        if package:
            found.append("right package" if package == labelled.get("package") else "wrong package")
        elif labelled.get("package"):
            found.append("silent, though a package is there")
        verdicts.update(found)
        if options.misses and any("wrong" in it or "though" in it for it in found):
            print(f"{found}: {labelled['text'][:150]!r} -> {lead}, {package}")
    print(f"{len(texts)} texts")
    for verdict, count in sorted(verdicts.items()):
        print(f"{count:4} {verdict}")


if __name__ == "__main__":
    main()
