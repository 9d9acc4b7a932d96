from solpi_doctor.checks.archive.objects import check_objects
from solpi_doctor.pi.actions import CommandTarget
from solpi_doctor.solpi.archive.facts import (
    ArchiveFacts,
    Citation,
    Difference,
    ObjectFacts,
    Problem,
)


def damaged(number):
    return ObjectFacts(
        f"obs_{number:024x}",
        "s",
        f"/my files/sol-pi/s/{number}.txt",
        bytes=number,
        witnesses=("session",),
        differences=(
            Difference("session", "sha256", "0" * 64, "/my files/log"),
            Difference("session", "bytes", 5000, "/my files/log"),
        ),
        cited_by=Citation("/my files/log", 1),
        in_log=True,
    )


def test_a_thousand_objects_with_one_cause_are_one_short_finding():
    (finding,) = check_objects(ArchiveFacts(objects=tuple(map(damaged, range(1000)))))
    assert (finding.subject, len(finding.evidence)) == ("1,000 objects", 1000)
    assert "And 997 more" in finding.message
    *moves, resume, rest = finding.rendered(CommandTarget()).fix.split("\n")[1:]
    assert moves[4] == "  mv -n '/my files/sol-pi/s/4.txt' '/my files/sol-pi/s/4.txt.damaged'"
    assert resume == "  pi --session-dir '/my files' --session '/my files/log'"
    assert "995 more" in rest


def test_a_link_is_reported_once_for_all_that_lies_behind_it():
    link = Problem("link", "/sol-pi")
    objects = tuple(ObjectFacts(f"obs_{n}", "s", f"/sol-pi/{n}", problem=link) for n in range(3))
    (finding,) = check_objects(ArchiveFacts(objects=objects, obstacles=(link,)))
    assert (finding.code, len(finding.evidence)) == ("SYMLINK_NOT_ALLOWED", 3)
    assert finding.message.count("symbolic link") == 1


def test_the_repair_of_an_observation_needs_a_prompt():
    (finding,) = check_objects(ArchiveFacts(objects=(damaged(1),)))
    assert "resume the session and send a prompt" in finding.fix


def test_a_folder_that_is_not_there(doctor):
    result = doctor.json("recall-verify", "--all", "--root", "nope")
    assert result.finding("RECALL_UNAVAILABLE")["message"] == "`nope` does not exist."


def test_each_cause_has_an_id_of_its_own_whatever_the_count():
    def ids(count):
        gone = Problem("missing", "/gone")
        objects = [damaged(number) for number in range(count)]
        objects += [
            ObjectFacts("obs_a", "s", "/a", problem=gone),
            ObjectFacts("b" * 64, "s", "/b", problem=gone),
        ]
        return [finding.id for finding in check_objects(ArchiveFacts(objects=tuple(objects)))]

    assert ids(1) == ids(7)
    assert ids(1) == [
        "HASH_MISMATCH:damaged logged observation",
        "RECALL_UNAVAILABLE:missing observation",
        "RECALL_UNAVAILABLE:missing reducer archive",
    ]
