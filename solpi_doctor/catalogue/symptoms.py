"""What people say when something is wrong, in English and Chinese. The data is in TOML files."""

import tomllib
from importlib.resources import files
from typing import Any

from solpi_doctor.system.model import Frozen


class Symptom(Frozen):
    """`chinese` is the title in Chinese. `codes` are the likeliest first."""

    title: str
    chinese: str
    codes: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    chinese_advice: tuple[str, ...] = ()
    wordings: tuple[str, ...] = ()


class CodeWords(Frozen):
    """A code's title in Chinese, and complaints that point to this code alone."""

    chinese: str = ""
    wordings: tuple[str, ...] = ()


class Vocabulary(Frozen):
    stopwords: str
    names: str
    own_subjects: str
    synonyms: str
    other_subjects: str


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(files("solpi_doctor.catalogue").joinpath(name).read_text("utf-8"))


SYMPTOMS = tuple(Symptom(**table) for table in _read("symptoms.toml")["symptom"])
CODE_WORDS = {code: CodeWords(**table) for code, table in _read("wordings.toml").items()}
VOCABULARY = Vocabulary(**_read("vocabulary.toml"))
