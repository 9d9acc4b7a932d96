"""What people say when something is wrong, in English and Chinese. The data is in TOML files."""

import re
import tomllib
from importlib.resources import files
from typing import Any

from solpi_doctor.system.model import Frozen

_A_FEW_WORDS = r"(?:(?![.;!?] )[^\u3002]){0,40}?"


class Symptom(Frozen):
    """`chinese` is the title in Chinese. symptoms.toml explains the rest."""

    title: str
    chinese: str
    codes: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    chinese_advice: tuple[str, ...] = ()
    is_vague: bool = False
    phrases: tuple[str, ...] = ()

    def is_told_in(self, complaint: str) -> bool:
        return any(re.search(_pattern(phrase), complaint, re.ASCII) for phrase in self.phrases)


def _pattern(phrase: str) -> str:
    return re.sub(r"<([A-Z]+)>", lambda name: _WORDS[name[1]], phrase.replace("~", _A_FEW_WORDS))


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(files("solpi_doctor.catalogue").joinpath(name).read_text("utf-8"))


_TABLES = _read("symptoms.toml")
_WORDS: dict[str, str] = _TABLES["words"]
SYMPTOMS = tuple(Symptom(**table) for table in _TABLES["symptom"])
CHINESE_TITLES: dict[str, str] = _read("titles.zh.toml")
