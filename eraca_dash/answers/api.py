"""`eraca.add_answers` and `eraca.relate_answers`."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from eraca_dash.answers.analysis import Relation, relations
from eraca_dash.answers.joining import join
from eraca_dash.answers.measures import measure_titles
from eraca_dash.answers.state import table_from
from eraca_dash.errors import EracaError
from eraca_dash.findings import analyze
from eraca_dash.importing import ReadOptions, Tables
from eraca_dash.name_lists import one_or_many
from eraca_dash.phrases import counted, listed, listing
from eraca_dash.study.answers import KEYS, delete_answers, load_answers, store_answers
from eraca_dash.study.study import Study, StudyLike, open_study

_MOST_LISTED = 50


@dataclass(frozen=True)
class AddedAnswers:
    """What a questionnaire's file did. Nothing is stored of the `unmatched`."""

    questions: list[str]
    joined_by: dict[str, str]
    new: int
    changed: int
    already_there: int
    unmatched: list[str]
    unanswered: list[str]  # the study's participants who are not in the file
    notes: list[str]

    def __str__(self) -> str:
        counts = [f"Added {counted(self.new, 'answer')}"]
        counts += [f"corrected {self.changed:,}"] if self.changed else []
        counts += [f"{self.already_there:,} already there"] if self.already_there else []
        keys = [
            role if role == name else f"{role} ({name})" for role, name in self.joined_by.items()
        ]
        lists = {
            "Not matched, and not stored": self.unmatched,
            "In the study, but with no answer in this file": self.unanswered,
        }
        return "\n".join(
            [
                f"{'; '.join(counts)}. Joined by {listing(keys)}.",
                f"Questions: {listed(self.questions, 20)}.",
                *(f"{what}: {listed(who, _MOST_LISTED)}." for what, who in lists.items() if who),
                *self.notes,
            ]
        )


def add_answers(study: StudyLike, file: Tables, **options: Any) -> AddedAnswers:
    """Join a questionnaire, as a path or a DataFrame, to the study. Adding it again adds nothing.

    The columns for `participant`, `condition` and `task` are found by what they hold, unless they
    are named. `ignore` leaves columns out, and the options for reading a file are `import_study`'s.

    >>> print(eraca.add_answers(study, "survey.csv"))
    """
    study = open_study(study)
    study.refresh()
    joined = join(study, file, ReadOptions(**options))
    answers, place = joined.answers, [*KEYS, "question"]
    with study.write() as db:
        stored = load_answers(db).set_index(place)["value"].to_dict()
        store_answers(db, answers)
    before = pd.Series([stored.get(key) for key in answers.set_index(place).index], dtype=float)
    new, same = int(before.isna().sum()), int((before == answers["value"]).sum())
    answered = set(answers["participant"])
    return AddedAnswers(
        list(answers["question"].unique()),
        joined.columns,
        new,
        len(answers) - new - same,
        same,
        joined.unmatched,
        [name for name in study.participants if name not in answered],
        joined.notes,
    )


def remove_answers(study: Study, question: str) -> int:
    """Delete everyone's answers to a question, and say how many there were."""
    with study.write() as db:
        count = delete_answers(db, question)
        if not count:
            raise EracaError(f"The study {study.name} has no answers to {question!r}.")
    return count


def relate_answers(
    study: StudyLike, answers: str | Sequence[str] = (), measures: str | Sequence[str] = ()
) -> pd.DataFrame:
    """Test answers against measures: a row for each pair in each condition, and within people.

    By default, every answer against the measure that the Answers tab opens on. Holm's correction
    covers all the rows.

    >>> eraca.relate_answers(study, "ownership", ["typicality", "mean_words"])
    """
    columns = ["answer", "measure", "condition", "minus"]
    found = related(open_study(study), answers, measures)
    return pd.DataFrame(found, columns=list(dict.fromkeys([*columns, *Relation.__annotations__])))


def related(
    study: Study, answers: str | Sequence[str], measures: str | Sequence[str]
) -> list[Relation]:
    if not study.questions:
        raise EracaError(
            f"The study {study.name} has no answers. Add a file with `eraca answers STUDY FILE`."
        )
    titles = measure_titles(study)
    return relations(
        study,
        _known("answer", answers, study.questions) or study.questions,
        _known("measure", measures, titles) or [next(iter(titles))],
        table_from(lambda: analyze(study)),
    )


def _known(noun: str, wanted: str | Sequence[str], known: Collection[str]) -> list[str]:
    names = one_or_many(wanted)
    if unknown := [name for name in names if name not in known]:
        raise EracaError(f"There is no {noun} {unknown[0]!r}. There are: {listed([*known], 60)}.")
    return names
