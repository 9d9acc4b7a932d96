"""The facts that real Pi gave for each seeded fault, so that a test of them needs no Pi.

`python -m scripts.record_facts` writes them, and scripts/test-full fails on one that is stale.
A fault's file holds only the places where it differs from the sound install.
"""

import json
import os
import re
from functools import cache

from solpi_doctor.install.facts import InstallFacts
from tests.compat.all_faults import FAULTS
from tests.support.install import SOUND_PI, Install
from tests.support.paths import CACHE, REPOSITORY

FOLDER = REPOSITORY / "tests" / "fixtures" / "facts"
SOUND = "sound"
_GONE = "(default)"
# Measured, or a property of the machine. Each has a default.
_LEFT_OUT = {"costs", "time_used", "landlock_abi", "udp", "local_sockets", "stale_pis"}


def recorded(name=SOUND):
    """The InstallFacts of a seeded fault, whose user's home is /home/user."""
    return InstallFacts.model_validate(recording(name))


def seeded(name, root, version=None):
    """The install with that fault, and the words that pass Pi's flags on."""
    if name == SOUND:
        return Install(root / "user", SOUND_PI), []
    install = Install(root / "user", version or FAULTS[name].own_pi)
    flags = FAULTS[name].seed(install)
    return install, ["--", *flags] if flags else []


def recording(name):
    return _read(SOUND) if name == SOUND else _patched(_read(SOUND), _read(name))


def save(name, document):
    """The sound install must be saved first."""
    kept = document if name == SOUND else _difference(_read(SOUND), document)
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in kept.items())
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", newline="\n")
    _read.cache_clear()


def compact(facts, install):
    """The facts as JSON, with nothing of the machine or the moment in which they were gathered."""
    dumped = facts.model_dump(mode="json", exclude_defaults=True)
    text = json.dumps(_without_measurements(_with_kinds(dumped, facts.model_dump(mode="json"))))
    for pattern, neutral in _neutral_spellings(install):
        text = re.sub(pattern, neutral, text)
    return json.loads(text)


def _neutral_spellings(install):
    places = {install.home: "/home/user", install.project: "/home/user/project"}
    places |= {install.root: "/home", install.root.parent: ""}
    for name in sorted(os.listdir(CACHE), reverse=True):
        places |= dict.fromkeys((CACHE / name, (CACHE / name).resolve()), f"/opt/{name}")
    for name in ("node20", "node22"):
        for program in ("node", "npm"):
            places[(CACHE / name / "bin" / program).resolve()] = f"/opt/{name}/bin/{program}"
    places[REPOSITORY] = "/opt/doctor"
    for place in sorted(places, key=lambda place: -len(str(place))):
        # Pi names a session folder after its project.
        for separator in "/-":
            ours, neutral = (str(one).replace("/", separator) for one in (place, places[place]))
            yield re.escape(ours), neutral
    yield r"(?<![\d.])(2[02])\.\d+\.\d+\b", r"\1.19.0"
    yield r'(/npm", "version": )"[^"]+"', r'\1"10.0.0"'
    yield r'(?<=")[0-9a-f]{40}(?=")', "0" * 40
    yield r'(?<="since": ")[^"]+', "2026-01-01T00:00:00.000Z"
    # These grow with the length of the scratch folder's path.
    yield r"(?<=bytes became )\d+", "500"
    yield r"(?<=Rendered line )\d+", "140"
    yield r'("chars(?:_paid_again)?": \d+)\d{4}\b', r"\g<1>0000"


def _with_kinds(short, whole):
    """A union's tag is a default too, but nothing can be read back without it."""
    if isinstance(short, dict):
        tag = {"kind": whole["kind"]} if "kind" in whole else {}
        return tag | {key: _with_kinds(value, whole[key]) for key, value in short.items()}
    if isinstance(short, list):
        return [_with_kinds(*pair) for pair in zip(short, whole, strict=True)]
    return short


def _without_measurements(value):
    if isinstance(value, dict):
        kept = (key for key in value if key not in _LEFT_OUT)
        return {key: _without_measurements(value[key]) for key in kept}
    return list(map(_without_measurements, value)) if isinstance(value, list) else value


@cache
def _read(name):
    file = FOLDER / f"{name}.json"
    assert file.exists(), f"Run python -m scripts.record_facts {name}"
    return json.loads(file.read_text())


def _difference(base, value):
    changed = dict.fromkeys((key for key in base if key not in value), _GONE)
    for key, item in value.items():
        if key not in base or base[key] != item:
            is_nested = isinstance(item, dict) and isinstance(base.get(key), dict)
            changed[key] = _difference(base[key], item) if is_nested else item
    return changed


def _patched(base, changed):
    merged = base | changed
    for key in base.keys() & changed.keys():
        if isinstance(base[key], dict) and isinstance(changed[key], dict):
            merged[key] = _patched(base[key], changed[key])
    return {key: value for key, value in merged.items() if value != _GONE}
