import pytest

from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.extensions.clashes import check_fatal_clashes
from solpi_doctor.checks.extensions.costs import check_slowness
from solpi_doctor.checks.policies import Policy
from solpi_doctor.install.claims import Claimant, Claims, Provenance
from solpi_doctor.install.costs import Costs, ExtensionCost, Span
from solpi_doctor.install.probe import Denial, ExtensionError, Handler
from tests.support.facts import an_install, codes, loose, packaged

ANSWERED = Claims(pis_commands=(), pis_flags=(), keys=())
SLOW = loose("slow.ts")


def found_in(facts):
    return [
        *check_fatal_clashes(facts),
        *diagnose(facts, policy=Policy(("clashes", "speed", "exit"))),
    ]


def copy_of(package, extension, entry="index.ts"):
    path = extension[0].path
    return Provenance(path=path, package=package, root=path.removesuffix(entry), entry=entry)


def test_three_claimants_of_two_tools_are_one_finding():
    (finding,) = found_in(an_install(*(loose(f"{name}.ts", "todo", "done") for name in "abc")))
    assert (finding.code, finding.subject) == ("TOOL_SHADOWED", "todo, done")
    assert [len(remedy.changes) for remedy in finding.remedies] == [2, 2, 2]


def test_replacing_pis_own_tool_is_no_clash():
    assert found_in(an_install(loose("reader.ts", "read"))) == []


@pytest.mark.parametrize("place", ["before", "after"])
def test_a_contest_with_solpi_is_left_to_its_own_codes(place):
    rival = loose("rival.ts", "edit")
    assert found_in(an_install(rival) if place == "before" else an_install(after=[rival])) == []


def test_two_packages_from_one_template_are_no_copies():
    first, second = packaged("lint", "lint"), packaged("todo", "todo")
    claims = ANSWERED.but(provenances=(copy_of("template", first), copy_of("template", second)))
    assert found_in(an_install(first, second, claims=claims)) == []


def test_a_copy_whose_entry_point_moved_is_known_by_its_claims():
    old, new = packaged("old", "todo"), packaged("new", "todo", "done", entry="dist/main.js")
    provenances = (copy_of("todo", old), copy_of("todo", new, "dist/main.js"))
    facts = an_install(old, new, claims=ANSWERED.but(provenances=provenances))
    assert codes(found_in(facts)) == ["PACKAGE_DUPLICATE"]


def test_a_loose_file_in_two_folders_is_one_extension_twice():
    first, second = loose("a/notes.ts", hooks=("input",)), loose("b/notes.ts", hooks=("input",))
    twin = Provenance(path=second[0].path, same_file_as=first[0].path)
    claims = ANSWERED.but(provenances=(Provenance(path=first[0].path), twin))
    assert codes(found_in(an_install(first, second, claims=claims))) == ["PACKAGE_DUPLICATE"]


def test_a_stranger_among_copies_keeps_its_conflict():
    first, second, stranger = (packaged(name, "todo") for name in ("a", "b", "c"))
    errors = [
        ExtensionError(
            handler=Handler(path=later.path),
            message="",
            conflict_tool="todo",
            conflict_with=first[0].path,
        )
        for later, _ in (second, stranger)
    ]
    claims = ANSWERED.but(provenances=(copy_of("todo", first), copy_of("todo", second)))
    probe = {"outcome": "failed", "tools": None, "errors": errors}
    facts = an_install(first, second, stranger, claims=claims, probe=probe)
    assert codes(found_in(facts)) == ["TOOL_CONFLICT", "PACKAGE_DUPLICATE"]


def test_pis_built_in_extension_is_named_but_never_turned_off():
    rival = loose("llama.ts")
    claimants = (
        Claimant(path=rival[0].path, commands=("llama",)),
        Claimant(path="builtin:llama.cpp", builtin=True, commands=("llama",)),
    )
    (finding,) = found_in(an_install(rival, claims=ANSWERED.but(claimants=claimants)))
    assert "Pi's builtin:llama.cpp" in finding.message
    assert [remedy.takes_from for remedy in finding.remedies] == [(rival[0].path,)]


def costing(*spans, load=0.5):
    cost = ExtensionCost(path=SLOW[0].path, spans=spans)
    return an_install(SLOW, costs=Costs(extensions=(cost,), load_per_core=load))


@pytest.mark.parametrize(
    ("figures", "load", "is_slow"),
    [
        ({"ms": 2900, "queued_ms": 0}, 0.5, False),
        ({"ms": 5000, "cpu_ms": 4900, "queued_ms": 0}, 0.5, True),
        ({"ms": 9000, "cpu_ms": 8000, "queued_ms": 0, "compiled": True}, 0.5, False),
        ({"ms": 9000, "cpu_ms": 4000, "queued_ms": 0, "compiled": True}, 0.5, True),
        ({"ms": 6000, "cpu_ms": 1000, "queued_ms": 5000}, 6, False),
        ({"ms": 6000, "cpu_ms": 1000}, 6, False),
        ({"ms": 6000, "cpu_ms": 10}, 6, True),
        ({"ms": 6000, "cpu_ms": 10, "hindered": True}, 0.5, False),
    ],
)
def test_compiling_a_busy_machine_and_retries_are_not_the_extensions_time(figures, load, is_slow):
    facts = costing(Span(event="load", phase="start", **figures), load=load)
    assert codes(found_in(facts)) == ["EXTENSION_SLOW"] * is_slow


@pytest.mark.parametrize(("cpu_ms", "severity"), [(10, "info"), (5000, "warning")])
def test_a_wait_after_an_earlier_refusal_may_be_the_stages(cpu_ms, severity):
    wait = Span(event="input", phase="prompt", ms=25_000, cpu_ms=cpu_ms, queued_ms=0)
    start = Handler(path=SLOW[0].path, event="session_start")
    offline = Denial(kind="connection", what="example.invalid", handler=start)
    facts = an_install(SLOW, costs=costing(wait).costs, probe={"shortfalls": [offline]})
    assert [found.severity for found in check_slowness(facts)] == [severity]


def test_a_start_and_a_prompt_are_judged_apart():
    start = Span(event="session_start", phase="start", ms=2000)
    prompt = Span(event="context", phase="prompt", ms=2000)
    assert found_in(costing(start, prompt)) == []
    (finding,) = found_in(costing(start, prompt, prompt))
    assert finding.message.endswith("4.0 s to a prompt, most of it in its context handler.")
