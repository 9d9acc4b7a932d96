"""From English, Chinese or a mix of both to the terms that the search compares."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise

import snowballstemmer

from solpi_doctor.catalogue.symptoms import VOCABULARY

_TOKEN = re.compile(r"[a-z_]+|[0-9]+|[\u4e00-\u9fff]|[,;\u3001\u3002]")
_NEGATION = re.compile(r"\b(?:can|won|(\w+)n)['\u2019]t\b")
_SLASH_COMMAND = re.compile(r"(?<![\w/.~])/(?=[a-z][\w:-]*+(?![/.]\w))", re.ASCII)
_SECONDS = re.compile(r"\b\d+ ?s\b", re.ASCII)
_stem = cache(snowballstemmer.stemmer("english").stemWord)


def tokens(text: str) -> tuple[str, ...]:
    """English stems, single Chinese characters, and the punctuation that ends a phrase."""
    text = unicodedata.normalize("NFKC", text).lower()
    text = _NEGATION.sub(r"\1 not", text)
    text = _SLASH_COMMAND.sub(" slash command ", text)
    text = _SECONDS.sub(" seconds ", text)
    return tuple(map(_stem, _TOKEN.findall(text)))


def _meanings() -> dict[tuple[str, ...], str]:
    """The term for each listed phrase. A stopword has the empty one."""
    meanings = {tokens(word): "" for word in VOCABULARY.stopwords.split()}
    meanings |= {(mark,): "" for mark in ",;\u3001\u3002"}
    for line in VOCABULARY.synonyms.splitlines():
        phrases = [tokens(phrase) for phrase in line.split(",")]
        meanings |= dict.fromkeys(phrases, "_".join(phrases[0]))
    return meanings


MEANINGS = _meanings()
_LONGEST_PHRASE = max(map(len, MEANINGS))


def terms(words: Sequence[str]) -> list[str]:
    """One term for each meaning. Chinese that the vocabulary lacks becomes character bigrams."""
    found: list[str] = []
    for is_ascii, run in groupby(_longest_matches(tuple(words)), str.isascii):
        if is_ascii:
            found += filter(None, run)
        else:
            characters = list(run)
            found += [first + second for first, second in pairwise(characters)] or characters
    return found


def _longest_matches(words: tuple[str, ...]) -> Iterator[str]:
    while words:
        beginnings = (words[:length] for length in range(_LONGEST_PHRASE, 0, -1))
        phrase = next((phrase for phrase in beginnings if phrase in MEANINGS), words[:1])
        yield MEANINGS.get(phrase, phrase[0])
        words = words[len(phrase) :]
