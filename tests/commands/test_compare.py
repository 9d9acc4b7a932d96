from pathlib import Path
from tempfile import mkdtemp

import pytest

from solpi_doctor.bundle.reading import read_bundle
from solpi_doctor.commands.compare import compare_bundles
from solpi_doctor.install.probe import ExtensionError, Handler, Probe
from solpi_doctor.render.formats import Format
from tests.support.bundles import FORMAT_1, bundled, elsewhere, with_versions
from tests.support.drawing import render
from tests.support.facts import an_install, codes, loose, packaged

SHADOWED = "FUSION_TOOL_SHADOWED"
STATIC = Probe(outcome="static", why="--static was given")


@pytest.fixture
def compared(tmp_path):
    def compare(before, after):
        folder = Path(mkdtemp(dir=tmp_path))
        return compare_bundles(bundled(folder / "a", before), bundled(folder / "b", after))

    return compare


def rows(listed):
    return {f"{row.topic} {row.name}": (row.before, row.after) for row in listed}


def behind(report, code):
    (finding,) = (finding for finding in report.findings if finding.code == code)
    return set(rows(row for row in report.differences if finding.id in row.explains))


def failing(*others, **fields):
    extension, loaded = packaged("broken")
    error = ExtensionError(handler=Handler(path=extension.path), message="TypeError: x")
    return an_install(*others, (extension, loaded), probe={"errors": [error]}, **fields)


def test_an_upgrade_that_takes_a_tool_is_told_apart_from_what_else_changed(compared):
    before = with_versions(an_install(packaged("rival"), packaged("other")), rival="1", other="1")
    after = an_install(
        packaged("rival", "edit"), packaged("other"), config={"cacheWriteReadRatio": 3}
    )
    report = compared(before, with_versions(after, rival="2", other="2"))
    assert (report.ok, codes(report.findings)) == (False, [SHADOWED])
    assert behind(report, SHADOWED) == {"package rival", "tool edit", "mechanism actionFusion"}
    assert rows(report.differences)["package other"] == ("1", "2")
    text = " ".join(render(report, Format.TEXT).split())
    assert text.startswith("FAIL Action Fusion broke: 1 new fault")
    assert "Changed with it: package rival (1 -> 2); tool edit (SoL-Pi -> rival)." in text


def test_a_new_order_explains_a_lost_tool(compared):
    rival, bystanders = packaged("rival", "edit"), [packaged(name) for name in "abc"]
    report = compared(an_install(after=[*bystanders, rival]), an_install(rival, after=bystanders))
    assert rows(report.differences)["order rival"] == (
        "after SoL-Pi and 3 more",
        "before SoL-Pi and 3 more",
    )
    assert behind(report, SHADOWED) >= {"order rival"}


def test_a_flag_or_a_key_explains_the_finding_that_names_it(compared):
    rival = loose("rival.ts", "update_plan")
    after = an_install(rival, config={"onlineContextCompact": True})
    report = compared(an_install(rival), after)
    assert "config onlineContextCompact" in behind(report, "OCC_TOOL_UNAVAILABLE")
    static = an_install().but(probe=STATIC)
    flagged = an_install(flags=["--exclude-tools", "edit"]).but(probe=STATIC)
    assert behind(compared(static, flagged), "FUSION_TOOL_INACTIVE") == {"flag --exclude-tools"}


def test_where_its_package_is_the_same_a_new_pi_is_the_suspect(compared):
    report = compared(an_install(packaged("broken")), failing(pi="0.85.2"))
    assert behind(report, "EXTENSION_LOAD_FAILED") == {"program pi"}


def test_the_same_fault_in_other_folders_is_not_new(compared):
    install = failing(loose("rival.ts", "edit"))
    report = compared(install, elsewhere(install))
    assert (report.ok, report.findings, report.gone, report.differences) == (True, (), (), ())
    assert {SHADOWED, "EXTENSION_LOAD_FAILED"} <= set(codes(report.unchanged))


@pytest.mark.parametrize(
    ("before", "after", "came", "gone"),
    [
        (("a.ts", "edit"), ("a.ts", "edit", "write"), [SHADOWED], []),
        (("a.ts", "edit", "write"), ("a.ts", "edit"), [], []),
        (("a.ts", "edit"), ("b.ts", "edit"), [SHADOWED], [SHADOWED]),
        (("a.ts", "edit"), ("a.ts",), [], [SHADOWED]),
    ],
)
def test_a_fault_is_new_if_any_part_or_its_culprit_is(compared, before, after, came, gone):
    report = compared(an_install(loose(*before)), an_install(loose(*after)))
    assert (codes(report.findings), codes(report.gone)) == (came, gone)


def test_a_prediction_that_came_true_is_a_new_error(compared):
    rival = loose("rival.ts", "edit")
    live = an_install(rival)
    report = compared(live.but(probe=STATIC, suspected=(rival[1],)), live)
    assert (report.ok, codes(report.findings)) == (False, [SHADOWED])


def test_what_after_could_not_check_is_not_called_gone(compared):
    live = an_install(loose("rival.ts", "edit"))
    report = compared(live, live.but(probe=STATIC))
    assert (codes(report.gone), codes(report.unconfirmed)) == ([], [SHADOWED])
    assert rows(report.unknown)["tool all"] == ("known", None)


def test_a_new_package_is_one_row_with_all_its_files_and_tools(compared):
    after = an_install(after=[packaged("big", "x", entry="a.ts"), packaged("big", "y")])
    assert rows(compared(an_install(), after).differences) == {"package big": ("absent", None)}


def test_what_format_1_lacks_is_unknown(tmp_path):
    stored = read_bundle(str(FORMAT_1)).install
    installed = [package.but(state="installed") for package in stored.inventory.packages]
    before = tmp_path / "before"
    before.write_text(FORMAT_1.read_text().replace('"state": "missing"', '"state": "installed"'))
    after = stored.but(
        settings=stored.settings.but(in_effect={"retry.enabled": True}),
        inventory=stored.inventory.but(packages=tuple(installed)),
    )
    report = compare_bundles(str(before), bundled(tmp_path / "b", with_versions(after, absent="3")))
    assert rows(report.unknown)["package absent"] == (None, "3")
    assert rows(report.unknown)["setting all"] == (None, "known")
    assert (report.differences, report.before.format_version) == ((), 1)
    assert ("HASH_MISMATCH" in codes(report.unconfirmed), report.gone) == (True, ())


def test_a_check_that_throws_on_both_sides_is_the_doctors_failure(compared, monkeypatch):
    monkeypatch.setattr("solpi_doctor.checks.host.toolchain.check_node", lambda _: 1 / 0)
    assert compared(an_install(), an_install()).failure().kind == "internal"


def test_the_exit_status_is_that_of_what_came(doctor, tmp_path):
    sound = bundled(tmp_path / "sound", an_install())
    broken = bundled(tmp_path / "broken", an_install(loose("rival.ts", "edit")))
    assert doctor.json("compare", sound, broken).status == 1
    assert doctor.json("compare", broken, sound).status == 0
    assert doctor.json("compare", sound, broken, "--ignore", SHADOWED).status == 0


@pytest.mark.parametrize(
    ("words", "refusal"),
    [
        (["absent"], "There is no bundle at absent"),
        ([FORMAT_1, __file__], "is not a solpi-doctor bundle"),
        ([FORMAT_1, FORMAT_1, "--", "--no-session"], "no option about this machine"),
    ],
)
def test_wrong_usage(doctor, words, refusal):
    result = doctor.json("compare", *words)
    assert result.status == 2
    assert refusal in result.report["error"]["message"]


def test_an_extension_that_a_finding_only_speaks_of_goes_with_it(compared):
    report = compared(an_install(), an_install(loose("remote.ts", "bash"), loose("other.ts")))
    assert behind(report, "EXECUTION_BACKEND_UNSUPPORTED") >= {"extension remote.ts"}
    assert "extension other.ts" not in behind(report, "EXECUTION_BACKEND_UNSUPPORTED")
