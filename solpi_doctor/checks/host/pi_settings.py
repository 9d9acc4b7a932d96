"""Settings that Pi cannot use, and sound ones that keep a mechanism from working."""

import os
from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Fix, Location, Remedy
from solpi_doctor.catalogue.reasons import machine as reasons
from solpi_doctor.catalogue.reasons.inputs import INPUT_TOO_LARGE
from solpi_doctor.catalogue.reasons.install import PI_SETTINGS_INVALID
from solpi_doctor.checks.common.naming import located, spelled
from solpi_doctor.checks.common.needs import REQUEST
from solpi_doctor.checks.common.remedies import at_once, mend_syntax, set_false, update_solpi
from solpi_doctor.checks.common.tool_surface import expects_codemode, surface_of
from solpi_doctor.checks.registry import check
from solpi_doctor.install.changes import Change, ConvertSetting, RemoveKey, SetKey, WrapInList
from solpi_doctor.install.config_facts import ConfigFacts
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.setting_shapes import WrongShape
from solpi_doctor.pi.settings import BrokenFile
from solpi_doctor.pi.trust import TRUST_STORE
from solpi_doctor.solpi.config.file import OCC, REDUCER
from solpi_doctor.solpi.known_bugs import ASSUMED_KEEP_RECENT, STRANDS_RUN
from solpi_doctor.system.text import printable

_EFFECTS = {
    "empty": "Pi takes the whole file as empty, so none of its packages loads.",
    "crash": "Pi crashes on it as it starts.",
    "terminal-crash": "Pi crashes on it as it starts in a terminal.",
    "no-prompts": "Every prompt fails.",
    "no-tools": "Pi turns all its own tools off.",
    "searches": "Pi takes each character for a path, and searches the disk for minutes.",
    "misread": "Pi does not load what it names.",
}
# Settings that no plan deletes, and what it would mean to.
_WITHOUT = {
    "packages": "what it names never loads",
    "extensions": "what it names is neither loaded nor filtered",
    "defaultTools": "the model gets bash, edit and write",
    "enabledModels": "other models may be used",
    "httpProxy": "requests go out with no proxy",
    "sessionDir": "sessions are saved in Pi's own folder",
    "shellPath": "commands run in Pi's default shell",
}


@check("machine")
def check_pi_settings(facts: InstallFacts) -> Iterator[Finding]:
    machine = facts.machine
    if machine.untrusted_crash:
        yield broken_file(machine.untrusted_crash)
    for violation in machine.misfits.settings:
        message = f"{violation.name} does not fit this Pi's schema, and may not do what you mean."
        yield reasons.PI_SETTING_MISFIT.finding(
            violation.name, message, location=located(violation.place)
        )


@check("settings")
def check_broken_files(facts: InstallFacts) -> Iterator[Finding]:
    return map(broken_file, facts.settings.broken)


@check("settings")
def check_trust_store(facts: ConfigFacts) -> Iterator[Finding]:
    """It decides whether the project's sol-pi.json is read."""
    if facts.trust.broken_store and facts.configs.project.exists:
        yield broken_file(facts.trust.broken_store)


@check("packages")
def check_unread_manifests(facts: InstallFacts) -> Iterator[Finding]:
    return map(broken_file, facts.inventory.unread)


def broken_file(file: BrokenFile) -> Finding:
    problem = file.problem
    name = os.path.basename(file.path)
    location = Location(path=file.path, line=problem.line, column=problem.column)
    if problem.kind == "too_large":
        message = f"The doctor did not read {name}: {problem.cause}."
        return INPUT_TOO_LARGE.finding(name, message, location=location)
    effect = (
        "Pi exits whenever it consults the file." if name == TRUST_STORE else _EFFECTS[file.effect]
    )
    message = f"This Pi cannot read {name}: {problem.cause}. {effect}"
    if others := [f"{shape.name} must be {shape.wanted}" for shape in file.shapes[1:]]:
        message += f" Also, {'; '.join(others)}."
    return PI_SETTINGS_INVALID.finding(name, message, _mend(file), location=location)


def _mend(file: BrokenFile) -> Fix:
    if not file.shapes:
        is_syntax = file.problem.kind == "invalid" and file.problem.line is not None
        return mend_syntax(file.path, file.problem.remedy) if is_syntax else file.problem.remedy
    # From the last item to the first, so that a deletion moves no index that is still needed.
    shapes = sorted(file.shapes, key=lambda shape: shape.keys, reverse=True)
    corrections = [_correction(file.path, shape) for shape in shapes]
    plain = [remedy for remedy in corrections if not remedy.needs_consent]
    choices = [remedy for remedy in corrections if remedy.needs_consent]
    return [at_once(plain, "To mend the file"), *choices] if plain else choices


def _correction(path: str, shape: WrongShape) -> Remedy:
    change: Change
    if shape.quoted_number is not None:
        change = SetKey(file=path, keys=tuple(map(str, shape.keys)), value=shape.quoted_number)
    elif shape.is_convertible:
        change = ConvertSetting(file=path, keys=shape.keys, to=shape.wanted)
    elif shape.lacks_brackets and not shape.is_blank:
        change = WrapInList(file=path, keys=shape.keys)
    else:
        return _deletion(path, shape)
    return Remedy(text=printable(f"Make {shape.name} {shape.wanted}."), changes=(change,))


def _deletion(path: str, shape: WrongShape) -> Remedy:
    """Of a value whose meaning is not plain."""
    is_filter = shape.keys[0] == "packages" and len(shape.keys) > 2
    # A blank list of tools or files says "none", and no list says "all".
    is_a_limit = is_filter or shape.keys == ("defaultTools",)
    risk = "all its extensions load" if is_filter else _WITHOUT.get(str(shape.keys[0]))
    risk = risk if is_a_limit or not shape.is_blank else None
    return Remedy(
        text=printable(f"Make {shape.name} {shape.wanted}, or delete it."),
        changes=(RemoveKey(file=path, keys=shape.keys),),
        loses=printable(f'the value of "{shape.name}" is gone') + (f", so {risk}" if risk else ""),
        needs_consent=risk is not None,
    )


@check("mechanisms")
def check_compaction_settings(facts: InstallFacts) -> Iterator[Finding]:
    kept = facts.machine.keep_recent
    can_strand = facts.solpi and facts.is_on(OCC) and facts.solpi.has(STRANDS_RUN)
    if not can_strand or not kept or kept.tokens <= ASSUMED_KEEP_RECENT:
        return
    change = SetKey(file=kept.place.path, keys=kept.keys, value=ASSUMED_KEEP_RECENT)
    yield reasons.OCC_SETTINGS_CONFLICT.finding(
        "compaction.keepRecentTokens",
        f"Pi keeps the last {kept.tokens:,} tokens, and this SoL-Pi assumes "
        f"{ASSUMED_KEEP_RECENT:,}. In a session of a size between the two, OCC aborts the run, "
        "finds nothing to compact and never resumes.",
        [
            Remedy(
                text=f'Set "keepRecentTokens": {ASSUMED_KEEP_RECENT} at {spelled(kept.place)}.',
                changes=(change,),
            ),
            update_solpi(facts),
            set_false(facts, OCC),
        ],
        basis="inferred",
        location=located(kept.place),
    )


def reducer_is_bypassed(facts: InstallFacts) -> bool:
    return _skips_scripts(facts) and surface_of(facts).scripts_only


@check("mechanisms", observes=(REQUEST,))
def check_codemode(facts: InstallFacts) -> Iterator[Finding]:
    place = facts.settings.codemode_only
    is_expected = expects_codemode(facts)
    is_seen = reducer_is_bypassed(facts)
    if not place or not (is_seen or (is_expected and _skips_scripts(facts))):
        return
    when = "Only" if is_seen else "Once an MCP server connects, only"
    yield reasons.REDUCER_SKIPS_CODEMODE.finding(
        "codemode.mode",
        f"{when} codemode is sent, and this SoL-Pi does not reduce what its scripts run. No log "
        "is ever reduced.",
        [
            Remedy(
                text=f'Set "mode": "on" at {spelled(place)}, which sends the other tools too.',
                changes=(SetKey(file=place.path, keys=("codemode", "mode"), value="on"),),
            ),
            set_false(facts, REDUCER),
        ],
        basis="observed" if is_seen else "inferred",
        location=located(place),
    )


def _skips_scripts(facts: InstallFacts) -> bool:
    return bool(facts.solpi and facts.solpi.skips_nested_calls and facts.is_on(REDUCER))
