"""Everything that is wrong with one sol-pi.json."""

import json
import re
from difflib import get_close_matches

from solpi_doctor.catalogue.finding import Finding, Fix, Location, Remedy, run_this, write_this
from solpi_doctor.catalogue.reasons import config as reasons
from solpi_doctor.catalogue.reasons.inputs import INPUT_TOO_LARGE
from solpi_doctor.checks.common.from_changes import by_members, by_merging
from solpi_doctor.install.changes import (
    MendSyntax,
    RemoveKey,
    RemoveOverridden,
    RenameKey,
    SetKey,
    Unnest,
)
from solpi_doctor.pi.actions import InShell
from solpi_doctor.solpi.config.file import (
    CONFIG_NAME,
    MECHANISMS,
    REDUCER,
    ROUTE_KEYS,
    ConfigFile,
    ConfigProblem,
    DuplicateKey,
    Excerpt,
    is_accepted,
)
from solpi_doctor.solpi.config.forks import (
    STRAY_KEYS,
    UPSTREAM,
    Dialect,
    fork_with_key,
    fork_with_ratio,
)
from solpi_doctor.solpi.config.rules import KEYS, RATIO
from solpi_doctor.system.secrets import REDACTED
from solpi_doctor.system.text import counted

_ALL_OFF = "SoL-Pi rejects the file and runs with everything off."
_ABOUT_ROUTES = re.compile(r"(?i)reduc|evidence|provider|model|route|endpoint|url|host|llm|local")
_NEGATIONS = ("no", "dis", "skip", "without")
# Other names for the mechanisms, in the form that `_folded` gives.
_NICKNAMES = {
    "fusion": "actionFusion",
    "reducer": "evidencePreservingReducer",
    "evidencereducer": "evidencePreservingReducer",
    "reducermodel": "evidencePreservingReducerModel",
    "reducerprovider": "evidencePreservingReducerProvider",
    "occ": "onlineContextCompact",
    "onlinecompaction": "onlineContextCompact",
}


def check_config_file(file: ConfigFile, dialect: Dialect = UPSTREAM) -> list[Finding]:
    """One finding for each place that needs an edit, from the top of the file down."""
    rejected = [problem for problem in file.problems if not is_accepted(problem, dialect)]
    rejected.sort(key=lambda found: (found.place.line, found.place.column) if found.place else ())
    findings = [_rejection(problem, file, dialect) for problem in rejected]
    if file.unlisted:
        findings.append(
            reasons.CONFIG_UNKNOWN_KEY.finding(
                CONFIG_NAME,
                f"The file has {counted(file.unlisted, 'more problem')} than are listed.",
                "Check that this is the file you meant.",
                location=Location(path=file.path),
            )
        )
    findings += (_duplicate(duplicate, file) for duplicate in file.duplicates)
    if accepted := [problem for problem in file.problems if is_accepted(problem, dialect)]:
        findings.append(_fork_keys(accepted, file, dialect))
    return findings


def _rejection(problem: ConfigProblem, file: ConfigFile, dialect: Dialect) -> Finding:
    subject = problem.key or CONFIG_NAME
    fix: Fix | None = problem.remedy
    about = None
    match problem.kind:
        case "too_large":
            reason, message = INPUT_TOO_LARGE, f"The file was not judged: {problem.cause}."
        case "unreadable":
            reason, message = reasons.CONFIG_UNREADABLE, f"It cannot be read: {problem.cause}."
            fix = fix or "Check the path, or create the file."
        case "syntax":
            reason = reasons.CONFIG_INVALID_JSON
            message = f"The file is not JSON: {problem.cause}. {_ALL_OFF}"
            about = f"{subject}:{problem.cause}"
            if file.is_repairable:
                fix = Remedy(text=problem.remedy, changes=(MendSyntax(file=file.path),))
        case "unknown_key" if problem.key in dialect.key_types:
            kind = dialect.key_types[problem.key]
            reason = reasons.CONFIG_INVALID_VALUE
            fix = _removal(problem, file, reason.steps[0])
            message = f"In {dialect.name}, {problem.key} must be a {kind}. {_ALL_OFF}"
        case "unknown_key":
            reason, (message, fix) = reasons.CONFIG_UNKNOWN_KEY, _unknown_key(problem, file)
        case "version":
            reason, (message, fix) = reasons.CONFIG_VERSION_UNSUPPORTED, _version(problem, file)
        case "value":
            reason, (message, fix) = reasons.CONFIG_INVALID_VALUE, _value(problem, file)
    if isinstance(fix, Remedy) and _may_reroute(problem, file, dialect):
        fix = _with_route_kept(fix, problem, file)
    location = _location(file, problem.place)
    return reason.finding(subject, message, fix, location=location, about=about)


def _removal(problem: ConfigProblem, file: ConfigFile, text: str) -> Remedy:
    """A schema's verdict is not SoL-Pi's, and its keys may be nested, so it gets advice alone."""
    if file.by_schema or REDACTED in problem.key:
        return Remedy(text=text)
    removal = Remedy(
        text=text,
        changes=(RemoveKey(file=file.path, keys=(problem.key,)),),
        loses=f'the value of "{problem.key}" is gone',
    )
    if problem.key in MECHANISMS:
        return removal.but(
            cost="mechanism-off", loses=f"{problem.key} is off", takes_from=(problem.key,)
        )
    return removal


def _may_reroute(problem: ConfigProblem, file: ConfigFile, dialect: Dialect) -> bool:
    """Whether the value may name the reducer's route, and without it the default one is used."""
    if file.by_schema or problem.key in MECHANISMS or all(key in file.values for key in ROUTE_KEYS):
        return False
    others = (found.key for found in file.problems if found.kind != "syntax" and found != problem)
    may_be_on = REDUCER in map(_nearest_key, others) or dialect.defaults.get(REDUCER)
    may_be_route = problem.found_type in ("object", "array") or _ABOUT_ROUTES.search(problem.key)
    return bool(may_be_route and file.values.get(REDUCER, may_be_on))


def _with_route_kept(remedy: Remedy, problem: ConfigProblem, file: ConfigFile) -> list[Remedy]:
    """The route that was meant, or else no reducer: never the default one, which is remote."""
    if not any(isinstance(change, RemoveKey) for change in remedy.changes):
        return [remedy]
    off = Remedy(
        text=f'To do without the reducer, remove the key and set "{REDUCER}": false. With only '
        "the key removed, build logs go to the default route.",
        changes=(*remedy.changes, SetKey(file=file.path, keys=(REDUCER,), value=False)),
        cost="mechanism-off",
        loses=f"{remedy.loses}; {REDUCER} is off",
        takes_from=(REDUCER,),
    )
    provider, model = ROUTE_KEYS
    text = f'Name the reducer\'s route with the strings "{provider}" and "{model}".'
    names = (("provider", provider), ("model", model), ("enabled", REDUCER))
    unnest = Unnest(file=file.path, key=problem.key, names=names, required="provider")
    is_nested = problem.found_type == "object" and "reduc" in problem.key.lower()
    return [Remedy(text=text, changes=(unnest,) if is_nested else ()), off]


def _setting(file: ConfigFile, key: str, value: bool | float) -> Remedy:
    return by_members("Write:", [SetKey(file=file.path, keys=(key,), value=value)])


def _unknown_key(problem: ConfigProblem, file: ConfigFile) -> tuple[str, Remedy]:
    key, nearest = problem.key, _nearest_key(problem.key)
    message = f'SoL-Pi has no key "{key}", so it runs with everything off.'
    if file.by_schema:
        message = f'The schema does not allow the key "{key}".'
    if key == "$schema":
        advice = "Remove it, and attach the schema by file name in your editor's settings."
    elif fork := fork_with_key(key):
        message += f" The key belongs to {fork}."
        advice = "Remove it, or install that SoL-Pi."
    elif key in STRAY_KEYS:
        message += " No known fork has it either."
        advice = "Remove it."
    elif nearest is None or nearest == key or _is_no_name_for(problem, nearest):
        advice = "Remove it." if file.by_schema else f"Remove it. Valid: {', '.join(KEYS)}."
    elif nearest in file.lines:
        advice = f'Remove it: line {file.lines[nearest]} already sets "{nearest}".'
    else:
        return message, _renaming(problem, file, nearest)
    return message, _removal(problem, file, advice)


def _is_no_name_for(problem: ConfigProblem, name: str) -> bool:
    """A key that only begins like the reducer's switch must not turn the reducer on."""
    return name == REDUCER and len(_folded(problem.key)) > len(REDUCER) + 2


def _renaming(problem: ConfigProblem, file: ConfigFile, name: str) -> Remedy:
    rule = KEYS[name].rule
    fits = problem.found_type == rule.schema["type"]
    change = RenameKey(file=file.path, keys=(problem.key,), name=name)
    return Remedy(
        text=f'Rename it to "{name}"' + ("." if fits else f", which is {rule.expected}."),
        changes=() if file.by_schema else (change,),
    )


def _nearest_key(key: str) -> str | None:
    spellings = {_folded(known): known for known in KEYS} | _NICKNAMES
    matches = get_close_matches(_folded(key), spellings, n=1, cutoff=0.75)
    # "noActionFusion": true must not become "actionFusion": true.
    return spellings[matches[0]] if matches and not _folded(key).startswith(_NEGATIONS) else None


def _folded(key: str) -> str:
    return re.sub(r"[\W_]", "", key).lower()


def _version(problem: ConfigProblem, file: ConfigFile) -> tuple[str, Fix]:
    if file.by_schema:
        return _value(problem, file)
    if not problem.found_type:
        message = f'"version" is missing. {_ALL_OFF}'
        change = SetKey(file=file.path, keys=("version",), value=1)
        if file.lines or any(other.key not in ("", problem.key) for other in file.problems):
            return message, by_members("Add this as the first key:", [change], end=",")
        return message, by_merging("Write:", [change])
    if problem.found not in ("2", "2.0", '"2"'):
        return _value(problem, file)[0], _setting(file, "version", 1)
    return (
        f"This is a version 2 file, which only one fork reads. {_ALL_OFF}",
        run_this(
            "Write a version 1 file in its place: changing the number converts nothing. First keep "
            "the original, and never overwrite a backup:",
            InShell("copy_to_new", (file.path, f"{file.path}.v2.backup")),
        ),
    )


def _value(problem: ConfigProblem, file: ConfigFile) -> tuple[str, Fix]:
    article = "an" if problem.found_type in ("array", "object") else "a"
    found = problem.found or f"{article} {problem.found_type}"
    message = f"{problem.key or 'The file'} {problem.cause}"
    message += f", and is {found}." if problem.found_type else "."
    if file.by_schema:
        return message, "Change the file to meet the schema."
    message += f" {_ALL_OFF}"
    if problem.key not in KEYS:
        return message, write_this(
            "Write one object, such as:", '{"version": 1, "actionFusion": true}'
        )
    key = KEYS[problem.key]
    value = json.loads(problem.found or "[]")
    if problem.key == RATIO and (fork := fork_with_ratio(value)):
        message += f" Only the fork {fork} accepts {found}."
    if (meant := _meant(value)) is not None and key.rule.accepts(meant):
        return message, _setting(file, problem.key, meant)
    default = json.dumps(key.default)
    text = f"Set it to {key.rule.expected}, or remove the key to get {default}."
    return message, _removal(problem, file, text)


def _meant(value: object) -> bool | float | None:
    """The switch or the number that a value of the wrong type spells."""
    word = str(value).strip().lower()
    if word in ("true", "yes", "on", "false", "no", "off"):
        return word in ("true", "yes", "on")
    if isinstance(value, str):
        return float(word) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", word) else None
    return bool(value) if value in (0, 1) else None


def _duplicate(duplicate: DuplicateKey, file: ConfigFile) -> Finding:
    return reasons.CONFIG_DUPLICATE_KEY.finding(
        duplicate.key,
        f"This value silently replaces the one on line {duplicate.overridden_line}.",
        Remedy(
            text=reasons.CONFIG_DUPLICATE_KEY.steps[0],
            changes=(RemoveOverridden(file=file.path, keys=(duplicate.key,)),),
        ),
        location=_location(file, duplicate.place),
    )


def _fork_keys(accepted: list[ConfigProblem], file: ConfigFile, dialect: Dialect) -> Finding:
    named = ", ".join(f"{problem.key} {problem.found}".strip() for problem in accepted)
    return reasons.CONFIG_FORK_KEY.finding(
        dialect.name or CONFIG_NAME,
        f"The installed fork accepts {named}. Upstream would reject the file.",
        location=_location(file, accepted[0].place),
        evidence=(problem.key for problem in accepted),
    )


def _location(file: ConfigFile, place: Excerpt | None) -> Location:
    return Location(path=file.path, **dict(place or ()))
