"""Rank the catalogue against a complaint, by SQLite's BM25, as docs/architecture.md tells."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from itertools import pairwise

from solpi_doctor.catalogue.codes import CATALOGUE
from solpi_doctor.catalogue.symptoms import CODE_WORDS, SYMPTOMS, VOCABULARY, CodeWords, Symptom
from solpi_doctor.complaints.terms import MEANINGS, terms, tokens

_PAGE_WEIGHT = 0.5
_PAIR_WEIGHT = 0.4
# BM25 marks a long text down, but a topic has many wordings because it is common.
_GAIN_PER_WORDING = 0.015
_RUNNER_UP_SHARE = 0.7
# How alike a complaint and a wording are when they say the same.
_SAME_WORDING = 0.8
# The least score, and the least share of a complaint's terms that its topic has.
_BAR_IF_NAMED = (3.0, 0.0)
_BAR_IF_TWO_SUBJECTS = (6.0, 0.25)
_BAR_IF_ONE_SUBJECT = (8.0, 0.45)
_TYPO_LIKENESS = 0.84
_SHORTEST_TYPO = 5
_NAMES = frozenset(terms(tokens(VOCABULARY.names)))
_OWN_SUBJECTS = frozenset(terms(tokens(VOCABULARY.own_subjects)))


@dataclass(frozen=True)
class ComplaintTopic:
    """A symptom, or one code. `page` counts less than `wordings`."""

    symptom: Symptom
    wordings: tuple[str, ...]
    page: str = ""


def catalogue_topics() -> Iterator[ComplaintTopic]:
    for symptom in SYMPTOMS:
        yield ComplaintTopic(symptom, (symptom.title, symptom.chinese, *symptom.wordings))
    for code, reason in CATALOGUE.items():
        words = CODE_WORDS.get(code, CodeWords())
        yield ComplaintTopic(
            Symptom(title=reason.title, chinese=words.chinese, codes=(code,)),
            (reason.title, code.replace("_", " "), words.chinese, *words.wordings),
            f"{reason.meaning} {reason.impact}",
        )


class SymptomSearch:
    def __init__(self, topics: Iterable[ComplaintTopic]) -> None:
        self._topics = tuple(topics)
        self._rows = [(_indexed(topic.wordings), _indexed([topic.page])) for topic in self._topics]
        self._terms = [set(" ".join(row).split()) for row in self._rows]
        self._wordings = [
            [set(terms(tokens(text))) for text in topic.wordings if text] for topic in self._topics
        ]
        self._known = set().union(*self._terms)
        self._foreign = set(_indexed([VOCABULARY.other_subjects]).split()) - self._known
        words = {word for phrase in MEANINGS for word in phrase} | self._known | self._foreign
        self._spellings = {word for word in words if word.isascii() and word.isalpha()}

    def find(self, complaint: str) -> list[Symptom]:
        """The best fit and those that are nearly as good, or nothing if the best is a guess."""
        words = [self._respelt(word) for word in tokens(complaint)]
        asked = terms(words)
        if self._foreign.intersection(asked) and _NAMES.isdisjoint(asked):
            return []
        # A name can be part of a longer term, as in sol-pi.json.
        is_named = not _NAMES.isdisjoint([*words, *asked])
        ranked = sorted(self._scores(asked).items(), key=lambda scored: -scored[1])
        if not ranked or not self._is_convincing(set(asked), *ranked[0], is_named):
            return []
        least = ranked[0][1] * _RUNNER_UP_SHARE
        return [self._topics[row].symptom for row, score in ranked if score >= least]

    def _respelt(self, word: str) -> str:
        if len(word) < _SHORTEST_TYPO or word in self._spellings:
            return word
        # A slip rarely hits the first letter, and another word often differs only there.
        alike = [known for known in self._spellings if known[0] == word[0]]
        return next(iter(get_close_matches(word, alike, n=1, cutoff=_TYPO_LIKENESS)), word)

    def _scores(self, asked: list[str]) -> dict[int, float]:
        scores: defaultdict[int, float] = defaultdict(float)
        with closing(sqlite3.connect(":memory:")) as index:
            index.execute(
                "CREATE VIRTUAL TABLE topics "
                "USING fts5(wordings, page, tokenize = \"ascii tokenchars '_+'\")"
            )
            index.executemany("INSERT INTO topics VALUES (?, ?)", self._rows)
            for wanted, weight in ((asked, 1), (_pairs(asked), _PAIR_WEIGHT)):
                query = " OR ".join(f'"{term}"' for term in sorted(set(wanted))) or '""'
                for row, score in index.execute(
                    "SELECT rowid - 1, -bm25(topics, 1, ?) FROM topics WHERE topics MATCH ?",
                    (_PAGE_WEIGHT, query),
                ):
                    commonness = 1 + _GAIN_PER_WORDING * len(self._topics[row].wordings)
                    scores[row] += score * weight * commonness
        for row in scores:
            # Steep, so that only a wording that is nearly the complaint decides.
            scores[row] *= 1 + 2 * self._likeness(set(asked), row) ** 5
        return scores

    def _likeness(self, asked: set[str], row: int) -> float:
        """Dice's coefficient with the topic's nearest wording."""
        return max(2 * len(asked & said) / (len(asked) + len(said)) for said in self._wordings[row])

    def _is_convincing(self, asked: set[str], row: int, score: float, is_named: bool) -> bool:
        subjects = len(asked & _OWN_SUBJECTS)
        if is_named:
            least_score, least_coverage = _BAR_IF_NAMED
        elif len(asked) > 1 and self._likeness(asked, row) > _SAME_WORDING:
            return True
        elif subjects > 1:
            least_score, least_coverage = _BAR_IF_TWO_SUBJECTS
        elif subjects == 1:
            least_score, least_coverage = _BAR_IF_ONE_SUBJECT
        else:
            return False
        # An English word that the catalogue never uses is a sign of another subject, so it counts
        # twice. An unknown Chinese word already makes several bigrams.
        strange = [term for term in asked - self._known if term.isascii()]
        coverage = len(asked & self._terms[row]) / (len(asked) + len(strange))
        return score >= least_score and coverage >= least_coverage


def _pairs(found: list[str]) -> list[str]:
    """Neighbours, which tell "not run" from a text that has both words somewhere."""
    return ["+".join(sorted(pair)) for pair in pairwise(found)]


def _indexed(texts: Iterable[str]) -> str:
    found = [terms(tokens(text)) for text in texts]
    return " ".join(term for text in found for term in (*text, *_pairs(text)))


@cache
def catalogue_search() -> SymptomSearch:
    return SymptomSearch(catalogue_topics())
