"""What differs between two installs. Paths do not count: each machine has its own."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from difflib import SequenceMatcher
from typing import NamedTuple

from solpi_doctor.checks.common.portable_names import (
    SOLPI,
    owner_name,
    owner_version,
    package_version,
    portable_name,
)
from solpi_doctor.checks.host.shell import shell_settings
from solpi_doctor.checks.solpi.mechanisms import mechanisms_of
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.turning_off import package_of
from solpi_doctor.report.compare import InstallDifference, Topic
from solpi_doctor.solpi.config.file import CONFIG_NAME, DEFAULTS

ABSENT = "absent"
UNREACHABLE = "unreachable"
FAILS = "fails its trial"
EVERY = "all"

_MOST_NAMED = 3
_STATES = {"missing": "not installed", "out-of-range": "out of range", "overridden": "overridden"}


class _Value(NamedTuple):
    """`text` is None if it is unknown. `owner` is the package or the extension that it is of."""

    text: str | None
    owner: str | None = None


# By name; or None if nothing of the topic is known.
_Values = Mapping[str, _Value] | None


def differences(before: InstallFacts, after: InstallFacts) -> list[InstallDifference]:
    """Also what cannot be told, with None on the side that does not say."""
    topics: list[tuple[Topic, Callable[[InstallFacts], _Values]]] = [
        ("mechanism", _mechanisms),
        ("program", _programs),
        ("package", _packages),
        ("extension", _extensions),
        ("setting", _settings_of_every_format),
        ("setting", _other_settings),
        ("flag", _flags),
        ("config", _config),
        ("tool", _tools),
    ]
    one_sided = _packages(before).keys() ^ _packages(after).keys()
    return [
        *(
            row
            for topic, values_of in topics
            for row in _compared(topic, values_of(before), values_of(after))
            if not _is_no_news(row, one_sided)
        ),
        *_moves(_load_order(before), _load_order(after)),
    ]


def is_known(row: InstallDifference) -> bool:
    """That something came or went is known, even if its version is not."""
    sides = (row.before, row.after)
    return None not in sides or (row.topic == "package" and ABSENT in sides)


def _compared(topic: Topic, before: _Values, after: _Values) -> Iterator[InstallDifference]:
    if before is None or after is None:
        old, new = (None if values is None else "known" for values in (before, after))
        yield InstallDifference(topic=topic, name=EVERY, before=old, after=new)
        return
    for name in {**before, **after}:
        was, now = before.get(name, _Value(ABSENT)), after.get(name, _Value(ABSENT))
        if was.text != now.text or was.text is None:
            owners = tuple(dict.fromkeys(filter(None, (was.owner, now.owner))))
            yield InstallDifference(
                topic=topic, name=name, before=was.text, after=now.text, involves=owners
            )


def _is_no_news(row: InstallDifference, one_sided: set[str]) -> bool:
    """What came or went with its package, and the tools that a newer Pi has and does not use."""
    if {row.before, row.after} == {ABSENT, "Pi, not sent"}:
        return True
    is_part = row.topic in ("extension", "tool") and ABSENT in (row.before, row.after)
    return is_part and not one_sided.isdisjoint(row.involves)


def _mechanisms(facts: InstallFacts) -> _Values:
    values = {}
    for key, mechanism in mechanisms_of(facts).items():
        if mechanism.enabled is False:
            values[key] = _Value("off")
        elif mechanism.reachable is None:
            values[key] = _Value(None)
        elif not mechanism.reachable:
            values[key] = _Value(UNREACHABLE)
        else:
            # One that passed is no news beside one that was not tried.
            values[key] = _Value(FAILS if mechanism.works is False else "reachable")
    return values


def _programs(facts: InstallFacts) -> _Values:
    toolchain = facts.toolchain
    values = {"platform": _Value(facts.platform)}
    for name, program in (("pi", toolchain.pi), ("node", toolchain.node), ("npm", toolchain.npm)):
        if program:
            values[name] = _Value(program.version)
    return values


def _packages(facts: InstallFacts) -> Mapping[str, _Value]:
    """A package that is listed twice has both entries."""
    entries: defaultdict[str, list[str | None]] = defaultdict(list)
    for package in facts.inventory.packages:
        version = package_version(facts, package)
        text = (
            version if package.state == "installed" else f"{version or ''} {_STATES[package.state]}"
        )
        if text and package.scope != "user":
            text += f" ({package.scope})"
        entries[portable_name(facts, package)].append(text and text.strip())
    if facts.solpi and SOLPI not in entries:
        entries[SOLPI].append(owner_version(facts, facts.solpi.extension.path))
    return {name: _Value(_joined(texts), name) for name, texts in entries.items()}


def _joined(texts: list[str | None]) -> str | None:
    return texts[0] if len(texts) == 1 else ", ".join(text or "installed" for text in texts)


def _extensions(facts: InstallFacts) -> _Values:
    values = {}
    for extension in facts.inventory.extensions:
        name = owner = owner_name(facts, extension.path)
        if package := package_of(extension, facts.inventory):
            name += extension.path.removeprefix(package.path).replace("\\", "/")
        elif extension.scope != "user":
            name += f" ({extension.scope})"
        values[name] = _Value("loads" if extension.enabled else "turned off", owner)
    return values


def _settings_of_every_format(facts: InstallFacts) -> Mapping[str, _Value]:
    settings = facts.settings
    values = {"trust": _Value(facts.trust.answer)}
    if settings.default_tools is not None:
        values["defaultTools"] = _Value(",".join(settings.default_tools) or "none")
    for key in shell_settings(facts):
        values[key] = _Value("set")
    values["codemode.mode"] = _Value("only" if settings.codemode_only else "not only")
    return values


def _other_settings(facts: InstallFacts) -> _Values:
    in_effect = facts.settings.in_effect
    if in_effect is None:
        return None
    told = _settings_of_every_format(facts)
    return {key: _Value(_spelled(value)) for key, value in in_effect.items() if key not in told}


def _spelled(value: object) -> str:
    return value if isinstance(value, str) and value else json.dumps(value)


def _flags(facts: InstallFacts) -> _Values:
    flags = facts.flags
    values = {name: _Value("given") for name in (*flags.switches, *flags.not_applied)}
    values |= {name: _Value(" ".join(value) or "given") for name, *value in flags.others}
    if flags.approve is not None:
        values["--approve" if flags.approve else "--no-approve"] = _Value("given")
    for name, tools in (("--tools", flags.tools), ("--exclude-tools", flags.exclude_tools)):
        if tools is not None:
            values[name] = _Value(",".join(tools) or "none")
    return values


def _config(facts: InstallFacts) -> _Values:
    scope, file = facts.configs.chosen(facts.trust.headless)
    state = scope if facts.config is not None else f"{scope}, rejected"
    in_effect = facts.config or {**DEFAULTS, **(file.values if file else {})}
    values = {key: _Value(_spelled(value)) for key, value in in_effect.items()}
    return {CONFIG_NAME: _Value(state), **values}


def _tools(facts: InstallFacts) -> _Values:
    if facts.probe.tools is None:
        return None
    values = {}
    for tool in facts.probe.tools:
        owner = owner_name(facts, tool.owner) if tool.owner else None
        is_hidden = not tool.active or tool.sent is False
        values[tool.name] = _Value((owner or "Pi") + (", not sent" if is_hidden else ""), owner)
    return values


def _load_order(facts: InstallFacts) -> list[str]:
    owners = (owner_name(facts, extension.path) for extension in facts.inventory.loading)
    return list(dict.fromkeys(owners))


def _moves(before: list[str], after: list[str]) -> Iterator[InstallDifference]:
    """A few moves that turn one order into the other, among what loads on both sides."""
    old = [name for name in before if name in after]
    new = [name for name in after if name in before]
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    stayed = {name for start, _, size in blocks for name in old[start : start + size]}
    for name in old:
        if name in stayed:
            continue
        earlier_then, earlier_now = old[: old.index(name)], new[: new.index(name)]
        overtaken = [other for other in earlier_then if other not in earlier_now]
        overtakers = [other for other in earlier_now if other not in earlier_then]
        for others, was, now in ((overtaken, "after", "before"), (overtakers, "before", "after")):
            if others:
                yield InstallDifference(
                    topic="order",
                    name=name,
                    before=f"{was} {_some_of(others)}",
                    after=f"{now} {_some_of(others)}",
                    involves=(name, *others),
                )


def _some_of(names: list[str]) -> str:
    if len(names) <= _MOST_NAMED:
        return ", ".join(names)
    return f"{SOLPI if SOLPI in names else names[0]} and {len(names) - 1} more"
