import json
import shutil

import pytest

from solpi_doctor.checks import policies
from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.commands.recall_verify import recall_verify
from solpi_doctor.pi.sessions.store import session_at
from solpi_doctor.pi.target import Target
from solpi_doctor.solpi.archive.facts import ArchiveFacts
from solpi_doctor.solpi.archive.gather import gather_evidence
from solpi_doctor.system.errors import UsageError
from tests.support.archive import (
    OBJECT,
    VERSIONS,
    Recording,
    Tiny,
    codes,
    expected,
    verdicts,
    verify,
)
from tests.support.paths import CAPTURED_PROJECT, CAPTURES

SCENARIOS = sorted(path.parent.name for path in CAPTURES.glob("0.85.1/*/expected.json"))
OBSERVATION = "obs_8143c30f4be952b55cd4b9e9"
ARCHIVE = "e1d6188a3e7524b44b71b8ac039ebdc7892d75ea2dfbea04ce9dd3211853e80b"


def true_objects(truth):
    """By session and id: hash, bytes, characters and lines, or None for a damaged object."""
    first = truth["sessions"][0]["id"] if truth["sessions"] else None
    objects = {}
    for session, own in truth.get("bySession", {first: truth}).items():
        for copy in own.get("observations", ()) if session else ():
            figures = (copy["sha256"], copy["bytes"], copy["utf16Chars"], copy["lines"])
            is_intact = copy.get("onDisk", "intact") == "intact"
            objects[session, copy["id"]] = figures if is_intact else None
    for copy in truth.get("reducer", ()):
        if copy["archived"]:
            source = copy["source"]
            figures = tuple(source[k] for k in ("sha256", "bytes", "utf16Chars", "reducerLines"))
            objects[first, source["sha256"]] = figures
    return objects


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_every_recording_gives_its_true_figures(version, scenario):
    agent = CAPTURES / version / scenario / "agent"
    truth = true_objects(expected(scenario, version))
    by_project = recall_verify(Target(project=CAPTURED_PROJECT, agent_dir=str(agent)))
    for report in (by_project, verify(agent)):
        assert {
            (copy.session, copy.id): (copy.sha256, copy.bytes, copy.chars, copy.lines)
            if copy.integrity == "verified"
            else None
            for copy in report.objects
        } == truth
        assert all("session" in copy.witnesses for copy in report.objects)
        if None in truth.values():
            assert codes(report) == ["HASH_MISMATCH"]
        elif truth:
            assert codes(report) == []
        else:
            assert codes(report) in (["NOTHING_TO_VERIFY"], ["NO_SESSION"])


@pytest.fixture
def forked(tmp_path):
    return Recording(tmp_path, "resume-fork")


def test_each_copy_in_a_fork_is_listed_and_a_lost_one_is_found(forked):
    (forked.roots[1] / "observation-pack" / "objects" / f"{OBSERVATION}.txt").unlink()
    report = verify(forked.folder, OBSERVATION)
    assert {(copy.session, copy.integrity) for copy in report.objects} == {
        (forked.roots[0].name, "verified"),
        (forked.roots[1].name, "failed"),
    }
    assert codes(report) == ["RECALL_UNAVAILABLE"]


@pytest.mark.parametrize("other_project", [False, True])
def test_a_fork_finds_its_parents_reducer_archive(forked, other_project):
    log = forked.logs[1]
    if other_project:
        other = forked.folder.with_name("--other--")
        (other / "sol-pi").mkdir(parents=True)
        forked.roots[1].rename(other / "sol-pi" / forked.roots[1].name)
        log = log.rename(other / log.name)
    report = recall_verify(Target(), session=str(log))
    assert codes(report) == []
    (archive,) = (copy for copy in report.objects if copy.id == ARCHIVE)
    assert (archive.session, archive.integrity) == (forked.root.name, "verified")


def test_a_fork_whose_parent_is_gone_has_lost_the_only_copy(forked):
    shutil.rmtree(forked.root)
    (finding,) = recall_verify(Target(), session=str(forked.logs[1])).findings
    assert (finding.code, finding.evidence) == ("RECALL_UNAVAILABLE", (ARCHIVE,))
    assert forked.root.name in finding.message
    assert "only copy" in finding.message


def test_each_loss_has_its_own_cost(forked):
    forked.file(OBSERVATION).unlink()
    forked.file(ARCHIVE).unlink()
    told = {finding.subject: finding for finding in forked.verify().findings}
    assert "can be rebuilt" in told[OBSERVATION].message
    assert f"  pi --session-dir {forked.folder} --session {forked.log}" in told[OBSERVATION].fix
    assert "only copy" in told[ARCHIVE].message
    assert "pi --session" not in told[ARCHIVE].fix
    assert verdicts(verify(forked.folder, ARCHIVE[:8])) == {ARCHIVE: "failed"}


def test_the_log_vouches_when_the_ledger_is_gone(forked):
    forked.ledger.unlink()
    report = forked.verify(OBSERVATION)
    assert (report.objects[0].witnesses, codes(report)) == (("session",), [])


def test_the_ledger_vouches_when_the_log_is_gone_but_a_forks_cannot(forked):
    for log in forked.logs:
        log.unlink()
    target = Target(project=CAPTURED_PROJECT, agent_dir=str(forked.folder.parents[1]))
    for report in (recall_verify(target, [OBSERVATION]), verify(forked.folder, OBSERVATION)):
        assert {copy.witnesses for copy in report.objects} == {("ledger",), ()}
        assert codes(report) == ["INTEGRITY_UNVERIFIED"]


def test_a_row_with_no_hash_still_shows_an_object_to_be_cut(forked):
    forked.logs[1].unlink()
    (forked.roots[1] / "observation-pack" / "objects" / f"{OBSERVATION}.txt").write_text("cut")
    report = verify(forked.roots[1], OBSERVATION)
    assert verdicts(report) == {OBSERVATION: "failed"}
    assert "sound" not in report.findings[0].message


def test_the_side_of_each_witness_is_told(forked):
    truth = forked.expected["bySession"][forked.root.name]["observations"][0]["sha256"]
    forked.ledger.write_text(forked.ledger.read_text().replace(truth, "0" * 64))
    report = forked.verify(OBSERVATION)
    (finding,) = report.findings
    assert (finding.code, report.objects[0].disagreeing) == ("HASH_MISMATCH", ("ledger",))
    assert "The session log sides with it" in finding.message
    assert (finding.location.path, finding.location.line) == (str(forked.ledger), 1)
    assert "mv " not in finding.fix


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("line=126", "line=125"),
        ('quote=\\"finished', 'quote=\\"finishes'),
        ("quote_sha256=0534", "quote_sha256=1534"),
        ("line=126", "line=x"),
        ("source_lines=130", "source_lines=129"),
        ('"sourceBytes":4354,"sourceLines"', '"sourceBytes":4355,"sourceLines"'),
    ],
)
def test_a_false_receipt_or_journal_fails_its_archive(forked, old, new):
    forked.edit_log(old, new)
    report = forked.verify(ARCHIVE)
    assert (verdicts(report), codes(report)) == ({ARCHIVE: "failed"}, ["METADATA_MISMATCH"])
    assert report.findings[0].location.path == str(forked.log)


def test_a_receipt_that_a_command_printed_expects_nothing(tmp_path):
    recording = Recording(tmp_path, "action-fusion")
    printed = f"sol_pi_evidence_receipt_v1\nstatus=failure\nsource_sha256={ARCHIVE}\n"
    result = {"role": "toolResult", "content": [{"type": "text", "text": printed}]}
    with recording.log.open("a") as log:
        print(json.dumps({"type": "message", "message": result}), file=log)
    assert codes(recording.verify()) == ["NOTHING_TO_VERIFY"]


@pytest.mark.parametrize("form", ["{outside}", "/x/sol-pi/../evidence-preserving-reducer/a/b/c"])
def test_a_path_in_the_log_is_not_followed(forked, tmp_path, form):
    outside = tmp_path / "sol-pi/s/evidence-preserving-reducer/objects/e1" / f"{ARCHIVE}.txt"
    outside.parent.mkdir(parents=True)
    inside = forked.file(ARCHIVE)
    recorded = f"/home/user/.pi/agent/{inside.relative_to(tmp_path)}"
    forked.edit_log(recorded, form.format(outside=outside))
    assert verdicts(forked.verify(ARCHIVE)) == {ARCHIVE: "verified"}
    inside.rename(outside)
    report = forked.verify(ARCHIVE)
    assert codes(report) == ["RECALL_UNAVAILABLE"]
    assert report.objects[0].path.startswith(str(forked.folder))


def test_a_session_id_cannot_lead_out_of_the_folder(forked):
    forked.edit_log(f'"id":"{forked.root.name}"', f'"id":"../sol-pi/{forked.root.name}"')
    report = forked.verify()
    assert (report.objects, codes(report)) == ((), ["RECALL_UNAVAILABLE"])


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\n\n"),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.rstrip(b"\n"),
    ],
)
def test_a_mailed_log_and_ledger_give_the_same_answer(forked, resave):
    def answer(report):
        return codes(report), [(copy.id, copy.integrity, copy.witnesses) for copy in report.objects]

    clean = answer(forked.verify())
    for path in (forked.log, forked.ledger):
        path.write_bytes(resave(path.read_bytes()))
    forked.log = forked.log.rename(forked.log.with_name("für Support (1).jsonl"))
    assert answer(forked.verify()) == clean == answer(verify(forked.root))


def test_an_emptied_log_cannot_say_what_is_missing(forked):
    forked.log.write_bytes(b"")
    report = forked.verify()
    assert (codes(report), report.ok, len(report.objects)) == (["SESSION_LOG_DAMAGED"], False, 3)


def test_a_damaged_line_costs_only_that_line(forked):
    for path in (forked.log, forked.ledger):
        first, rest = path.read_bytes().split(b"\n", 1)
        path.write_bytes(first + b"\nnot json\n" + rest + b'{"torn')
    report = forked.verify()
    assert codes(report) == ["SESSION_LOG_DAMAGED"] * 2
    assert list(verdicts(report).values()) == ["verified"] * 3


@pytest.mark.parametrize(
    "typed",
    [
        OBSERVATION.upper(),
        f'"{OBSERVATION}",',
        f" '{OBSERVATION}'\r\n",
        f"\u201c{OBSERVATION}\u201d",
        f"`{OBSERVATION}`.",
        f"objects/{OBSERVATION}.txt",
        "obs_81",
        "8143C3",
    ],
)
def test_an_id_as_people_paste_it(forked, typed):
    assert verdicts(forked.verify(typed)) == {OBSERVATION: "verified"}


@pytest.mark.parametrize("typed", ["obs_", "", '""'])
def test_an_ambiguous_or_empty_id_is_wrong_usage(forked, typed):
    with pytest.raises(UsageError):
        forked.verify(typed)


@pytest.mark.parametrize("typed", ["obs_" + "0" * 24, "nope", "../../etc/passwd", "\0\ud800", "é"])
def test_an_unknown_id_fails_beside_a_good_one(forked, typed):
    report = forked.verify(OBSERVATION, typed)
    assert (codes(report), len(report.objects)) == (["RECALL_UNAVAILABLE"], 1)


@pytest.mark.parametrize(
    ("below", "count"),
    [
        ("..", 6),
        ("sol-pi", 6),
        ("{root}", 3),
        ("{root}/observation-pack", 2),
        ("{root}/observation-pack/objects", 2),
        ("{root}/evidence-preserving-reducer/objects/e1", 1),
    ],
)
def test_a_root_at_any_depth_still_hears_the_log(forked, below, count):
    report = verify(forked.folder / below.format(root=forked.root))
    assert (codes(report), len(report.objects)) == ([], count)
    assert all("session" in copy.witnesses for copy in report.objects)


def test_a_whole_root_that_is_gone_is_missed_from_any_level_above(forked):
    shutil.rmtree(forked.root)
    for root in (forked.root.parent, forked.folder):
        assert verdicts(verify(root))[ARCHIVE] == "failed"


def test_a_link_to_a_log_finds_the_root_beside_the_log(forked, tmp_path):
    (tmp_path / "latest.jsonl").symlink_to(forked.log)
    report = recall_verify(Target(), session=str(tmp_path / "latest.jsonl"))
    assert (codes(report), len(report.objects)) == ([], 3)


def test_a_log_resumed_from_elsewhere_has_its_root_in_the_projects_folder(forked, tmp_path):
    target, away = Target(agent_dir=str(tmp_path)), str(tmp_path / "away.jsonl")
    shutil.copy(forked.log, away)
    assert codes(recall_verify(target, session=away)) == ["RECALL_UNAVAILABLE"]
    forked.log.unlink()
    report = recall_verify(target, session=away)
    assert (codes(report), list(verdicts(report).values())) == ([], ["verified"] * 3)
    forked.file(ARCHIVE).unlink()
    (finding,) = recall_verify(target, session=away).findings
    assert finding.evidence == (ARCHIVE,)


def test_a_root_copied_elsewhere_can_be_given_its_log(forked, tmp_path):
    copy = shutil.copytree(forked.root, tmp_path / "copy" / forked.root.name)
    assert verify(copy, OBSERVATION).objects[0].witnesses == ("ledger",)
    report = verify(copy.parent, OBSERVATION, session=str(forked.log))
    assert report.objects[0].witnesses == ("ledger", "session")


def test_loose_objects_are_found_at_any_depth(tmp_path):
    tiny = Tiny(tmp_path, "sidecar")
    loose = tmp_path / "a" / "observation-pack" / "b c" / "ü"
    loose.parent.mkdir(parents=True)
    tiny.objects.rename(loose)
    assert verdicts(verify(tmp_path / "a", require_sidecar=True)) == {OBJECT: "verified"}


def test_a_reducer_archives_name_is_a_witness(forked, tmp_path):
    (tmp_path / "loose").mkdir()
    path = forked.file(ARCHIVE).rename(tmp_path / "loose" / f"{ARCHIVE}.txt")
    assert verdicts(verify(path.parent)) == {ARCHIVE: "verified"}
    path.write_text("other")
    assert codes(verify(path.parent)) == ["HASH_MISMATCH"]


def test_other_projects_are_left_out_unless_asked_for(forked, tmp_path):
    target = Target(project=str(tmp_path), agent_dir=str(tmp_path))
    assert codes(recall_verify(target)) == ["NO_SESSION"]
    assert not recall_verify(target, [OBSERVATION]).ok
    assert not recall_verify(target, session="ffff").ok
    assert len(recall_verify(target, all_projects=True).objects) == 6


def test_facts_survive_json(tmp_path):
    recording = Recording(tmp_path, "damaged-objects")
    recording.file("obs_469a").unlink()
    facts = gather_evidence(session_at(str(recording.log)))
    carried = ArchiveFacts.model_validate(json.loads(json.dumps(facts.model_dump())))
    assert carried == facts
    assert {found.code for found in diagnose(carried, policy=policies.ARCHIVE)} == {
        "HASH_MISMATCH",
        "RECALL_UNAVAILABLE",
    }
