"""Package sources and filters, held against Pi's own parser."""

import json
import os
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solpi_doctor.pi.package_spec import parse_source
from solpi_doctor.pi.patterns import is_enabled
from tests.support.install import NEWEST_PI
from tests.support.javascript import oracle
from tests.support.programs import pis_own

pytestmark = pytest.mark.faults


def joined(*parts):
    return list(map("".join, product(*parts)))


HOSTS = ["github.com", "www.github.com", "gitlab.com", "bitbucket.org", "Git.Example.invalid"]
PATHS = ["NVlabs/SoL-Pi", "a/b.git", "a/b.js"]
REFS = ["", "@v1.2.3", "@feature/x", "#main", " "]
SCHEMES = ["https://", "http://", "ssh://git@", "https://me:secret@"]
WELL_FORMED = [
    *joined(["", "git: "], SCHEMES, HOSTS, ["/", ":8443/"], PATHS, REFS),
    *joined(["git:", "git://", "git:git://", ""], HOSTS, ["/"], PATHS, REFS),
    *joined(["git:git@", "git@"], HOSTS, [":"], PATHS, REFS),
    *joined(["https://", "git:"], ["gitlab.com", "git.example.invalid"], ["/a/group/b"], REFS[:2]),
    *joined(["https://"], HOSTS, ["/a", "/", ""]),
    *joined(["https://", "git:"], ["github.com", "GitHub.com"], ["/a/b/", "/a/b/tree/main"]),
    *joined(["git:", "git:github:", "git:gitlab:", "github:"], ["a/b", "a/b.git"], REFS),
    *joined(["npm:", "npm: "], ["tool", "@team/tool"], ["", "@1.2.3", "@^1 || 2", "@latest", " "]),
]
PIECES = [*"/:@#?~.%\\\0\n é\ud800[]{}*!+-(|)", "..", "git:", "npm:", "https://", "file:///", "a.b"]
anything = st.lists(st.sampled_from([*PIECES, "{1..99999}", "~/"]), max_size=10).map("".join)


@pytest.fixture(scope="module")
def pis_parser():
    module = json.dumps(str(pis_own(NEWEST_PI, "dist/core/package-manager.js")))
    function = (
        f"(text) => require({module}).DefaultPackageManager.prototype.parseSource(`${{text}}`)"
    )
    with oracle(function) as ask:
        yield ask


def test_a_source_names_what_it_names_for_pi(pis_parser):
    for spelled in WELL_FORMED:
        theirs, ours = pis_parser(spelled.encode()), parse_source(spelled, "/base")
        assert ours.kind == theirs["type"], spelled
        if ours.kind == "git":
            folder = os.path.normpath(f"/base/git/{theirs['host']}/{theirs['path']}")
            assert ours.folder("/base") == folder, spelled
            assert ours.wanted == theirs.get("ref"), spelled
        if ours.kind == "npm":
            assert (ours.identity, ours.wanted) == (theirs["name"], theirs.get("version"))


@given(anything)
def test_any_text_gives_a_folder_that_can_be_looked_for(spelled):
    source = parse_source(spelled, "/base")
    folder = os.path.realpath(source.folder("/base"))
    assert source.kind != "git" or folder.startswith("/base/git/")


@given(anything)
def test_any_text_is_a_filter_and_an_exact_path_overrules_it(pattern):
    assert not is_enabled("/base/a.ts", [pattern, f"!{pattern}", "-a.ts"], "/base")
