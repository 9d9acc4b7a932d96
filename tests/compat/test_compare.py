from tests.support.install import extension, tool, write


def test_a_bundle_against_the_machine_that_made_it(one_install, tmp_path):
    install, bundle = one_install, tmp_path / "last week.json"

    def release(version, body):
        folder = install.agent / "npm/node_modules/display"
        write(folder / "package.json", {"version": version, "pi": {"extensions": ["index.ts"]}})
        write(folder / "index.ts", extension(body))

    release("1.0.0", "")
    install.settings(packages=["npm:display", str(install.solpi)])
    install.json("bundle", "--out", bundle)
    same = install.untouched("compare", bundle)
    assert (same.status, same.report["findings"], same.report["differences"]) == (0, [], [])
    release("1.1.0", tool("write"))
    install.settings(compaction={"keepRecentTokens": 9000}, enabledModels=["*"])
    broken = install.untouched("compare", bundle)
    assert (broken.status, broken.codes("error")) == (1, {"FUSION_TOOL_SHADOWED"})
    assert {
        row["name"]: (row["before"], row["after"])
        for row in broken.report["differences"]
        if row["explains"] and row["topic"] != "mechanism"
    } == {"display": ("1.0.0", "1.1.0"), "write": ("SoL-Pi", "display")}
    settings = [row for row in broken.report["differences"] if row["topic"] == "setting"]
    assert {row["name"]: row["after"] for row in settings} == {
        "compaction.keepRecentTokens": "9000",
        "enabledModels": "set",
    }
    assert str(install.home) not in broken.stdout
