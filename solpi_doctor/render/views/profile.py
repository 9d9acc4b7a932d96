from collections.abc import Iterator, Sequence

from solpi_doctor.render.view import Section, View
from solpi_doctor.report.profile import ExtensionProfile, Part, ProfileReport, Share
from solpi_doctor.system.text import counted

_LONGEST_BAR = 16
_LONGEST_PART_BAR = 12
# Less the indent and the gaps between the five columns of the request's table.
_ROOM = 80 - 5 * 2
_LONGEST_NAME = 28
_WORTH_TELLING_MS = 50
_MOST_TOLD = 8
_MOST_PARTS = 20
_BUSY_SHARE = 0.1
_KINDS = {
    "pi": "own prompt",
    "system-prompt": "system prompt",
    "context-file": "context file",
    "hooks": "hooks",
    "tools": "tools",
    "mcp-server": "MCP server",
}


def view(report: ProfileReport) -> View:
    total, pi = report.total, report.pi
    if total is None or pi is None:
        return View("Nothing was measured")
    headline = (
        f"Pi {report.pi_version} starts in {_seconds(total.startup_ms)}, of which "
        f"{_seconds(total.startup_ms - pi.startup_ms)} goes to "
        f"{counted(len(report.extensions), 'extension')}"
    )
    sections = [
        _shares(report, total, pi),
        _longest_steps(report),
        _request(report.parts),
        Section("", [(note,) for note in _notes(report, total)]),
    ]
    return View(headline, sections, listing=True)


def _shares(report: ProfileReport, total: Share, pi: Share) -> Section:
    by_path = {extension.path: extension for extension in report.extensions}
    longest = max(share.startup_ms for share in (pi, *report.packages)) or 1
    has_cold = total.cold_startup_ms is not None

    def row(name: str, share: Share, *, with_bar: bool = True) -> list[str]:
        figures = [share.startup_ms, share.prompt_ms]
        if has_cold:
            figures.insert(1, share.cold_startup_ms)
        bar = _bar(share.startup_ms, longest) if with_bar else ""
        return [_fitted(name), *map(_figure, figures), bar]

    rows = []
    for package in (package for package in report.packages if package.extensions):
        rows.append(row(package.name, package))
        for extension in (by_path[path] for path in package.extensions):
            is_costly = extension.startup_ms + (extension.prompt_ms or 0) >= _WORTH_TELLING_MS
            if len(package.extensions) > 1 and is_costly:
                rows.append(row(f"- {extension.entry}", extension, with_bar=False))
    rows += [row("Pi itself", pi), row("Total", total, with_bar=False)]
    headers = ["", "start", "prompt", ""]
    if has_cold:
        headers.insert(2, "cold")
    title = "Milliseconds at start and on a prompt"
    return Section(title, rows, headers, verbatim=True)


def _request(parts: Sequence[Part]) -> Section:
    measured = [part for part in parts if part.chars is not None]
    largest = max((part.chars or 0 for part in measured), default=1)
    small = measured[_MOST_PARTS - 1 :] if len(measured) > _MOST_PARTS else []

    def row(what: str, name: str, summed: Sequence[Part], *, with_bar: bool = True) -> list[str]:
        chars = sum(part.chars or 0 for part in summed)
        tokens = sum(part.tokens or 0 for part in summed)
        bar = _bar(chars, largest, _LONGEST_PART_BAR) if with_bar else ""
        return [what, name, _figure(chars), _figure(tokens), bar]

    rows = [row(_what(part), part.name, [part]) for part in measured if part not in small]
    if small:
        rows.append(row("the rest", counted(len(small), "smaller part"), small))
    unknown = (part for part in parts if part.chars is None)
    rows += [[_what(part), part.name, "-", "-", "not measured"] for part in unknown]
    if rows:
        rows.append(row("Total", "", measured, with_bar=False))
    headers = ("", "from", "chars", "tokens", "")
    widths = [max(map(len, column)) for column in zip(headers, *rows, strict=True)]
    room = _ROOM - sum(widths) + widths[1]
    fitted = [[what, _fitted(name, room), *rest] for what, name, *rest in rows]
    title = "The first request, in characters and estimated tokens"
    return Section(title, fitted, headers, verbatim=True)


def _what(part: Part) -> str:
    if not part.count:
        return _KINDS[part.kind]
    nouns = {"skills": "skill", "tools": "tool", "mcp-server": "MCP tool"}
    return counted(part.count, nouns[part.kind])


def _longest_steps(report: ProfileReport) -> Section:
    steps = []
    for extension in report.extensions:
        timed = [(extension.import_ms, "import"), (extension.factory_ms, "factory")]
        timed += [(hook.ms, hook.event) for hook in extension.hooks]
        steps += [(ms, step, _title(report, extension)) for ms, step in timed]
    longest = sorted(steps, reverse=True)[:_MOST_TOLD]
    rows = [(f"{ms:,}", step, name) for ms, step, name in longest if ms >= _WORTH_TELLING_MS]
    return Section("The longest steps", rows, ("ms", "step", "extension"))


def _notes(report: ProfileReport, total: Share) -> Iterator[str]:
    if total.cold_startup_ms is not None:
        yield (
            "Cold is a start that has to compile, as after an update or when the temp folder was "
            "emptied. The other figures are from a second, warm start."
        )
    still_cold = (found for found in report.extensions if found.compile_cache == "cold")
    if names := [_title(report, extension) for extension in still_cold]:
        yield f"These had to compile, which their times include: {', '.join(names)}."
    hindered = (extension for extension in report.extensions if extension.hindered)
    if names := [_title(report, extension) for extension in hindered]:
        yield (
            "The sandbox refused something meanwhile, so these may have been retrying: "
            f"{', '.join(names)}."
        )
    if report.queued_ms and report.queued_ms > _BUSY_SHARE * total.startup_ms:
        yield (
            f"The machine was busy: Pi waited {_seconds(report.queued_ms)} for a core, "
            "and the times include that."
        )


def _title(report: ProfileReport, extension: ExtensionProfile) -> str:
    siblings = [other for other in report.extensions if other.package == extension.package]
    has_siblings = extension.package and len(siblings) > 1
    return f"{extension.name} ({extension.entry})" if has_siblings else extension.name


def _fitted(name: str, room: int = _LONGEST_NAME) -> str:
    """The end of a path or of a scoped name tells the most."""
    if len(name) <= room:
        return name
    lead = "- ..." if name.startswith("- ") else "..."
    return lead + name[len(lead) - room :]


def _bar(size: int, longest: int, width: int = _LONGEST_BAR) -> str:
    return "#" * round(width * size / longest)


def _figure(figure: int | None) -> str:
    return "-" if figure is None else f"{figure:,}"


def _seconds(ms: int) -> str:
    return f"{ms / 1000:.2f} s"
