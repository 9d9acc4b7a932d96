import pytest

from solpi_doctor.solpi.config.forks import UNKNOWN_FORK, UPSTREAM, dialect_of


def loader(keys="", more=""):
    return f"""
    // An old note about commandYield.
    const SWITCHES = ["actionFusion", "observationPack", {keys}] as const;
    const UNRELATED = ["notAKey"];
    const CONFIG_KEYS = new Set<string>(["version", ...SWITCHES, "cacheWriteReadRatio"]);
    {more}
    """


def test_a_loader_without_additions_is_upstreams():
    assert dialect_of("git:github.com/NVlabs/SoL-Pi", loader()) == UPSTREAM


def test_keys_name_the_fork_before_its_address_does():
    source = "git:github.com/luw2007/SoL-Pi"
    assert dialect_of(source, loader('"actionFusionShell"')).name == "KudoLayton/SoL-Pi"


def test_the_address_adds_no_key_that_the_loader_lacks():
    dialect = dialect_of("https://github.com/KudoLayton/SoL-Pi.git", loader())
    assert (dialect.name, dialect.extra_keys) == ("KudoLayton/SoL-Pi", ())


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("git:github.com/kudolayton/sol-pi@abc", "KudoLayton/SoL-Pi"),
        ("git@github.com:yuhaoxin/SoL-Pi.git", "yuhaoxin/SoL-Pi"),
        ("npm:@anthill-tec/sol-pi@1.0.0", "anthill-tec/SoL-Pi"),
        ("git:github.com/notyuhaoxin/SoL-Pi", None),
        (None, None),
    ],
)
def test_without_a_loader_the_address_decides(source, name):
    assert dialect_of(source, None).name == name


def test_a_fork_that_no_table_lists():
    more = """
    interface Config { readonly turbo: boolean; readonly cacheWriteReadRatio: number | null; }
    export const DEFAULT_CONFIG = Object.freeze({ version: 1, actionFusion: true });
    """
    dialect = dialect_of(None, loader('"turbo"', more))
    assert (dialect.extra_keys, dialect.key_types) == (("turbo",), {"turbo": "boolean"})
    assert (dialect.extra_ratios, dialect.defaults) == ((None,), {"actionFusion": True})
    assert dialect_of(None, loader('"turbo"')).name == UNKNOWN_FORK
