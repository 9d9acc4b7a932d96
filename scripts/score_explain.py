"""Count the complaints for which `explain` leads with a right code."""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from solpi_doctor.commands.explain import explain
from solpi_doctor.system.errors import UsageError


def answer_to(text: str) -> list[str]:
    try:
        return [page.code for page in explain(text).pages]
    except UsageError:
        return []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help='a JSON list of {"text", "language", "codes"}')
    parser.add_argument("--misses", action="store_true", help="also print each miss")
    options = parser.parse_args()
    by_language = defaultdict(list)
    unrelated = []
    for complaint in json.loads(options.file.read_bytes()):
        right, answer = set(complaint["codes"]), answer_to(complaint["text"])
        if right:
            by_language[complaint["language"]].append((right, answer))
        else:
            unrelated.append(answer)
        is_miss = right.isdisjoint(answer[:1]) if right else bool(answer)
        if is_miss and options.misses:
            print(f"miss: {complaint['text']} -> {' '.join(answer) or 'nothing'}")
    for language, results in sorted(by_language.items()):
        leading = sum(not right.isdisjoint(answer[:1]) for right, answer in results)
        among = sum(not right.isdisjoint(answer) for right, answer in results)
        silent = sum(not answer for _, answer in results)
        print(
            f"{language}: {leading} of {len(results)} lead with a right code "
            f"({leading / len(results):.0%}); {among} have one among their codes; {silent} get none"
        )
    print(f"unrelated: {unrelated.count([])} of {len(unrelated)} match nothing")


if __name__ == "__main__":
    main()
