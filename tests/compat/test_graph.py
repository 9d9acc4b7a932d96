from tests.support.install import ENTRY, at_start, tool
from tests.support.mermaid import parse_diagrams

HOSTILE = 'a"]; click x "[red]<b>\x1b[2J.ts'


def test_graph_shows_order_winners_losers_and_shared_hooks(install):
    early = install.loose("early.ts", tool("write") + 'pi.on("context", () => {});')
    late = install.package("late", at_start(tool("edit")))
    install.settings(packages=[str(install.solpi), str(late)])
    report = install.untouched("graph").report
    paths = [str(early), str(install.solpi / ENTRY), str(late / "main.ts")]
    assert [one["path"] for one in report["extensions"]] == paths
    contests = {one["tool"]: [one["winner"], *one["losers"]] for one in report["tools"]}
    assert contests["write"] == [paths[0], paths[1], "builtin"]
    assert contests["edit"] == [paths[1], paths[2], "builtin"]
    shared = [one["hooks_shared_with_solpi"] for one in report["extensions"]]
    assert shared == [["context"], [], ["session_start"]]


def test_a_hostile_file_name_stays_text(one_install):
    one_install.loose(HOSTILE, tool("edit"))
    tree = one_install.run("graph", "--static").stdout
    assert "[red]<b>\\x1b[2J" in tree
    assert "LOSES to #1" in tree
    diagrams = [
        one_install.run("graph", "--format", "mermaid", *more).stdout for more in ([], ["--static"])
    ]
    assert all("-..->|loses|" in diagram for diagram in diagrams)
    assert [len(parsed["labels"]) for parsed in parse_diagrams(*diagrams)] == [6, 6]
