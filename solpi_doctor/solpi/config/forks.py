"""The known forks of SoL-Pi, and what the config loader of an installed one accepts."""

import re

from pydantic import Field

from solpi_doctor.solpi.config.rules import KEYS, RATIO
from solpi_doctor.system.model import Frozen

UNKNOWN_FORK = "an unlisted fork"


class Dialect(Frozen):
    """How a SoL-Pi's config differs from upstream's. `name` is None for upstream itself."""

    name: str | None = None
    extra_keys: tuple[str, ...] = ()
    key_types: dict[str, str] = Field(default_factory=dict)
    extra_ratios: tuple[str | None, ...] = ()
    defaults: dict[str, bool | str] = Field(default_factory=dict)
    trims_names: bool = False


UPSTREAM = Dialect()


def _fork(name: str, keys: str = "", **differences: object) -> Dialect:
    return Dialect.model_construct(None, name=name, extra_keys=tuple(keys.split()), **differences)


FORKS = (
    _fork(
        "senran-N/SoL-Pi",
        "commandYield commandYieldTimeMs scopedExploration scopedExplorationProvider "
        "scopedExplorationModel scopedExplorationMaxSteps",
    ),
    _fork("KudoLayton/SoL-Pi", "actionFusionShell"),
    _fork(
        "luw2007/SoL-Pi",
        "keepRecentTokens observationPackBatchThresholdTokens observationPackColdGapMs "
        "observationPackPrefixDiagnostics",
    ),
    _fork("yuhaoxin/SoL-Pi", extra_ratios=("auto",), defaults={RATIO: "auto"}),
    _fork("codesoda/SoL-Pi", "observationPackThresholdsKiB"),
    _fork("sorajate/pi-sol", "evidencePreservingReducerOptions"),
    _fork(
        "RichardStoker-USDA/RS-sol-pi",
        "observationPackHeadBytes observationPackTailBytes onlineContextCompactKeepRecentTokens "
        "onlineContextCompactReserveTokens",
        extra_ratios=(None,),
    ),
    _fork("kvnloo/sol-pi-omp", defaults={"actionFusion": True, "observationPack": True}),
    _fork("an unmerged upstream branch", "trajectoryInspector"),
    _fork("Criogaid/SoL-Pi"),
    _fork("vlxlv/SoL-Pi"),
    _fork("anthill-tec/SoL-Pi"),
    _fork("mYmNeo/SoL-Pi"),
    _fork("carter003/SoL-Pi"),
    _fork("deftlion/SoL-Pi"),
)
# Seen in published config files, with no loader known to accept them.
STRAY_KEYS = ("liveCompact", "observationPackFullSends")
OTHER_KEYS = (*(key for fork in FORKS for key in fork.extra_keys), *STRAY_KEYS)


def fork_with_key(key: str) -> str | None:
    return next((fork.name for fork in FORKS if key in fork.extra_keys), None)


def fork_with_ratio(value: object) -> str | None:
    return next((fork.name for fork in FORKS if value in fork.extra_ratios), None)


def without_comments(source: str) -> str:
    return re.sub(r"(?m)^[ \t]*(?:/?\*|//).*|[ \t]//.*", "", source)


def dialect_of(source_url: str | None, loader_source_text: str | None) -> Dialect:
    """What the loader's text accepts. Only without that text does the repository's name decide."""
    named = next((fork for fork in FORKS if _is_source_of(fork, source_url or "")), UPSTREAM)
    code = without_comments(loader_source_text or "")
    if RATIO not in code:
        return named
    keys = _extra_keys(code)
    ratios = tuple(
        value
        for value, spelling in (("auto", "[\"']auto[\"']"), (None, "null"))
        if re.search(rf"{RATIO}\??\s*(?:[!=]==|:\s*number\s*\|)\s*{spelling}", code)
    )
    defaults = _changed_defaults(code)
    names = [*map(fork_with_key, keys), *map(fork_with_ratio, ratios), named.name]
    unnamed = UNKNOWN_FORK if keys or ratios or defaults else None
    declared = re.findall(r"readonly (\w+)\??: (boolean|number|string);", code)
    return Dialect(
        name=next(filter(None, names), unnamed),
        extra_keys=keys,
        key_types={key: kind for key, kind in declared if key in keys},
        extra_ratios=ratios,
        defaults=defaults,
        trims_names=re.search(r"return \w+\.trim\(\);", code) is not None,
    )


def _is_source_of(fork: Dialect, source: str) -> bool:
    name = re.escape(fork.name or "")
    return re.search(rf"(?i)(?:^|[/:@]){name}(?:\.git)?(?:$|[/@#])", source) is not None


def _extra_keys(code: str) -> tuple[str, ...]:
    """The keys in `CONFIG_KEYS` and the lists spread into it; else the known ones in the text."""
    lists = dict(re.findall(r"const (\w+)[^=\n]{0,80}=[^\[;]{0,80}\[([^\[\]]*)\]", code))
    if listed := lists.get("CONFIG_KEYS"):
        spread = [lists.get(name) for name in re.findall(r"\.\.\.(\w+)", listed)]
        found = re.findall(r"""["']([\w$]{1,80})["']""", " ".join(filter(None, [listed, *spread])))
        if all(spread):
            return tuple(key for key in dict.fromkeys(found) if key not in KEYS)
    return tuple(key for key in OTHER_KEYS if re.search(rf"\b{key}\b", code))


def _changed_defaults(code: str) -> dict[str, bool | str]:
    block = re.search(r"const DEFAULT_CONFIG\b[^{]{0,80}\{([^}]*)", code)
    pairs = re.findall(r'\b(\w+): (?:true|"([^"\n]{1,80})")', block[1] if block else "")
    defaults: dict[str, bool | str] = {key: text or True for key, text in pairs if key in KEYS}
    return {key: value for key, value in defaults.items() if value != KEYS[key].default}
