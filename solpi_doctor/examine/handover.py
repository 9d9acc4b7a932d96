"""A running Pi's own account of itself, in place of a start on the stage."""

import os
from contextlib import suppress
from dataclasses import replace
from typing import BinaryIO

from pydantic import ValidationError

from solpi_doctor.examine.install_files import InstallFiles, facts_from_files
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import Probe, Route, Tool
from solpi_doctor.install.scenes import Day, UsedModel
from solpi_doctor.pi.entry_points import real_file
from solpi_doctor.pi.handover import HandOver
from solpi_doctor.pi.inventory import Extension
from solpi_doctor.pi.processes import RunningPi
from solpi_doctor.pi.target import Target
from solpi_doctor.pi.toolchain import Program, Toolchain
from solpi_doctor.solpi.config.file import REDUCER
from solpi_doctor.solpi.copies import find_copies
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.programs import find_program
from solpi_doctor.system.text import shortened

_MOST_BYTES = 2**20


def read_hand_over(stream: BinaryIO | None) -> HandOver:
    document = stream.read(_MOST_BYTES + 1) if stream else b""
    if len(document) > _MOST_BYTES:
        raise UsageError("The hand-over on standard input is larger than 1 MiB.")
    try:
        return HandOver.model_validate_json(document)
    except ValidationError as error:
        problem = error.errors()[0]
        where = shortened(".".join(map(str, problem["loc"])), 80) or "the document"
        message = f"The hand-over on standard input is invalid at {where}: {problem['msg']}."
        raise UsageError(message) from None


def target_of(hand_over: HandOver, asked: Target) -> Target:
    """The Pi that handed over. The caller's own options win."""
    return replace(
        asked,
        project=asked.project or hand_over.project,
        session_dir=asked.session_dir or hand_over.session_dir,
        pi=asked.pi or _unless_on_path(hand_over),
        pi_flags=(*hand_over.flags, *asked.pi_flags),
        static=True,
        hand_over=hand_over,
    )


def as_handed_over(files: InstallFiles, hand_over: HandOver) -> InstallFacts:
    """What was sent, the hooks and the trials stay unknown: only a stage shows those."""
    trust = files.facts.trust
    if trust.headless != hand_over.trusted:
        trust = trust.but(answer="yes" if hand_over.trusted else "no", ground="session")
    toolchain = _as_running(files.facts.toolchain, hand_over)
    facts = facts_from_files(files.setup, replace(files.host, trust=trust), toolchain)
    facts = _with_every_owner(facts, hand_over)
    provider, _, name = (hand_over.model or "").partition("/")
    model = UsedModel(provider=provider, id=name, api="", extent="body") if name else None
    probe = Probe(
        outcome="handed-over",
        why="the running Pi named its tools, but a hook can still change a request",
        day=Day(scenes=(), in_terminal=True, model=model),
        pi_version=toolchain.pi_version,
        node_version=hand_over.node.version if hand_over.node else None,
        trusted=hand_over.trusted,
        tools=tuple(Tool(**dict(tool)) for tool in hand_over.tools),
        route=_reducers_route(facts, hand_over),
    )
    return facts.but(probe=probe, stale_pis=_if_stale(facts, hand_over))


def _unless_on_path(hand_over: HandOver) -> str | None:
    """Naming the usual Pi would put a needless --pi into every suggested command."""
    if hand_over.pi is None:
        return None
    usual = find_program("pi")
    is_usual = usual and os.path.realpath(usual) == os.path.realpath(hand_over.pi.path)
    return None if is_usual else hand_over.pi.path


def _as_running(toolchain: Toolchain, hand_over: HandOver) -> Toolchain:
    """Pi may have been upgraded on disk since it started, and need not run on PATH's Node."""
    if hand_over.pi and toolchain.pi:
        toolchain = toolchain.but(pi=toolchain.pi.but(version=hand_over.pi.version))
    if hand_over.node:
        toolchain = toolchain.but(node=Program(**dict(hand_over.node)))
    return toolchain


def _with_every_owner(facts: InstallFacts, hand_over: HandOver) -> InstallFacts:
    """Whatever owns a tool is loaded, even if the settings have dropped it since."""
    loading = {extension.real_path for extension in facts.inventory.loading}
    owners = {real_file(tool.owner): tool.owner for tool in hand_over.tools if tool.owner}
    unforeseen = [
        Extension(path=path, real_path=real, scope="user", origin="package")
        for real, path in owners.items()
        if real not in loading
    ]
    if not unforeseen:
        return facts
    foreseen = (
        extension
        for extension in facts.inventory.extensions
        if extension.enabled or extension.real_path not in owners
    )
    inventory = facts.inventory.but(extensions=(*unforeseen, *foreseen))
    copies = find_copies((*inventory.extensions, *facts.withheld))
    return facts.but(inventory=inventory, copies=copies)


def _reducers_route(facts: InstallFacts, hand_over: HandOver) -> Route | None:
    if facts.config is None or hand_over.providers is None:
        return None
    provider, model = facts.config[f"{REDUCER}Provider"], facts.config[f"{REDUCER}Model"]
    usable = hand_over.providers.get(provider)
    # No model of a provider without credentials is handed over. The login comes first anyway.
    is_known = usable is not None and (not usable or model in usable)
    return Route(provider=provider, model=model, model_known=is_known, has_credentials=bool(usable))


def _if_stale(facts: InstallFacts, hand_over: HandOver) -> tuple[RunningPi, ...]:
    """Seen from outside, a Pi that was reloaded looks as old as its process."""
    this_pi = RunningPi(
        pid=hand_over.pid,
        cwd=facts.locations.project,
        started=hand_over.loaded_at.timestamp(),
        agent_dir=facts.locations.agent_dir,
    )
    with suppress(OSError):
        if facts.config_file and os.stat(facts.config_file.path).st_mtime > this_pi.started:
            return (this_pi,)
    return ()
