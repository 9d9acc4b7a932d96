import pytest

from scripts.setup_pi import REAL_PACKAGES
from solpi_doctor.checks.extensions.load_failures import check_load_failures
from solpi_doctor.checks.extensions.package_fit import imports_fit
from solpi_doctor.checks.extensions.sources import check_packages, check_unread
from solpi_doctor.install.probe import ExtensionError, Handler
from solpi_doctor.install.sources import Sources
from solpi_doctor.pi.actions import CommandTarget
from solpi_doctor.pi.entry_points import package_entry_points
from solpi_doctor.pi.source.candidate import read_candidate
from solpi_doctor.pi.source.extension_api import ExtensionApi
from solpi_doctor.pi.source.facts import Declared, PackageCode, SourceFault
from solpi_doctor.pi.source.installed import read_installed
from solpi_doctor.pi.versions import PI_PACKAGE
from tests.support.facts import AGENT, an_install, packaged
from tests.support.paths import CACHE

ROOT = f"{AGENT}/npm/node_modules/tidy"
ENTRY = f"{ROOT}/index.ts"


def with_tidy(*faults, said=None, source="npm:tidy", **code):
    extension, loaded = packaged("tidy")
    tidy = PackageCode(directory=ROOT, entry_points=[ENTRY], faults=faults, **code)
    error = ExtensionError(handler=Handler(path=ENTRY), message=said or "")
    probe = {"outcome": "failed", "tools": None, "errors": [error]} if said else {}
    facts = an_install((extension, loaded), sources=Sources(packages=[tidy]), probe=probe)
    extensions = [extension.but(package=source), *facts.inventory.extensions[1:]]
    packages = [
        facts.inventory.packages[0].but(source=source, entry=f'"{source}"'),
        *facts.inventory.packages[1:],
    ]
    return facts.but(inventory=facts.inventory.but(extensions=extensions, packages=packages))


def lacking(name, **details):
    return SourceFault(kind="pi_name", path=ENTRY, specifier=PI_PACKAGE, name=name, **details)


@pytest.mark.parametrize(
    ("name", "wanted", "severity"),
    [
        (PI_PACKAGE, ">=1.2", "warning"),
        (PI_PACKAGE, "^0.84.0 || ^2", "warning"),
        (PI_PACKAGE, ">=0.70.0 <0.85.0", "info"),
        (PI_PACKAGE, "^0.85.0", None),
        (PI_PACKAGE, "workspace:*", None),
        ("node", ">=24", "warning"),
        ("node", "18.x || 20.x", "info"),
    ],
)
def test_only_a_range_that_wants_something_newer_is_a_warning(name, wanted, severity):
    findings = check_packages(with_tidy(ranges=[Declared(name=name, wanted=wanted)]))
    assert [finding.severity for finding in findings] == ([severity] if severity else [])


def test_many_names_and_a_range_are_one_finding_whose_id_stays():
    ranges = [Declared(name=PI_PACKAGE, wanted=">=1.2")]
    (many,) = check_packages(with_tidy(*map(lacking, "abcdef"), ranges=ranges))
    (few,) = check_packages(with_tidy(lacking("z")))
    assert "uses a, b, c, d and 2 more" in many.message
    assert (len(many.evidence), many.id) == (6, few.id)


def test_a_use_inside_try_is_no_warning():
    (finding,) = check_packages(with_tidy(lacking("a", guarded=True)))
    assert finding.severity == "info"


def test_with_no_sign_of_its_age_either_side_may_move():
    (finding,) = check_packages(with_tidy(lacking("a"), source="npm:tidy@1.0.0"))
    update, upgrade, turn_off = finding.remedies
    assert turn_off.needs_consent
    assert update.rendered(CommandTarget()).commands == ("pi install npm:tidy",)
    assert "upgrade Pi" in upgrade.text


def test_what_was_not_read_is_not_passed():
    for facts in (
        with_tidy(pi_api_known=False),
        with_tidy(SourceFault(kind="unchecked", path=ENTRY)),
    ):
        assert [finding.code for finding in check_unread(facts)] == ["PI_API_UNVERIFIED"]
        assert imports_fit(facts.sources.packages[0]) is None


@pytest.mark.parametrize(
    ("said", "cure"),
    [
        (f"Cannot find module 'pad/x' Require stack: - {ENTRY}", "--legacy-peer-deps pad"),
        (f"Cannot find package 'pad' imported from {ROOT}/../../node_modules/a/b.js", "-peer-deps"),
        ("The requested module 'zod' does not provide an export named 'z4'", "--legacy-peer-deps"),
        (f"Could not locate the bindings file. Tried: {ROOT}/node_modules/sql/a.node", "/npm sql"),
        ("It is Tuesday", "pi update npm:tidy"),
    ],
)
def test_a_cause_that_only_pis_words_give(said, cure):
    facts = with_tidy(said=said)
    (finding,) = check_load_failures(facts)
    assert finding.rendered(CommandTarget()).remedies[0].commands[0].endswith(cure)
    assert not list(check_packages(facts))


def test_a_fault_that_is_not_the_cause_is_not_blamed():
    facts = with_tidy(lacking("key"), said="Set the variable api_key")
    (failure,), (other,) = check_load_failures(facts), check_packages(facts)
    assert failure.message.endswith("fails: Set the variable api_key")
    assert other.code == "PI_API_MISSING"


@pytest.mark.full
@pytest.mark.parametrize("name", [package.rpartition("@")[0] for package in REAL_PACKAGES])
def test_the_skim_misses_nothing_in_a_real_package(name):
    root = str(CACHE / "packages/node_modules" / name)
    pi, entries = str(CACHE / "pi-0.85.1/node_modules" / PI_PACKAGE), package_entry_points(root)
    skimmed, _ = read_installed(root, ExtensionApi(pi), entries)
    parsed = read_candidate(root, pi, entries)
    assert skimmed.source_files == parsed.source_files
    assert [(fault.name, fault.line) for fault in skimmed.faults] == [
        (fault.name, fault.line) for fault in parsed.faults if fault.kind != "cycle"
    ]
    assert imports_fit(skimmed) is (name != "pi-subagents")
