"""An erasure poem on its page, and a map of the words that poems use."""

import json
from collections.abc import Iterator
from itertools import groupby

import numpy as np
import pandas as pd
from markupsafe import Markup

from eraca_dash.arrays import Floats
from eraca_dash.redactionist.source import positions_in, source_of
from eraca_dash.redactionist.words import Words, paragraphs_of
from eraca_dash.study.study import Study

# In a long text, a long stretch with no kept word is cut short, or the poem would be lost in it.
_LONG_TEXT, _LONG_STRETCH = 300, 30
_SHADES = 5
_MOST_LISTED = 12


def poem(study: Study, label: object) -> Markup:
    words = source_of(study).words
    kept = set(positions_in(label))
    paragraphs = paragraphs_of(words)
    page = (Markup(" ").join(_stretches(words, its, kept)) for its in paragraphs)
    return Markup(
        '<div class="kind-erasure"><p class="erasure-poem">{}</p>'
        '<div class="erasure-page" aria-hidden="true"><p>{}</p></div></div>'
    ).format(Markup("<br>").join(lines_of(study, label)), Markup("</p><p>").join(page))


def lines_of(study: Study, label: object) -> list[str]:
    words, kept = source_of(study).words, set(positions_in(label))
    lines = (" ".join(words[at].text for at in its if at in kept) for its in paragraphs_of(words))
    return list(filter(None, lines))


def _stretches(words: Words, paragraph: list[int], kept: set[int]) -> Iterator[Markup]:
    for is_kept, run in groupby(paragraph, kept.__contains__):
        texts = [words[at].text for at in run]
        if is_kept:
            yield Markup("<b>{}</b>").format(" ".join(texts))
        elif len(words) > _LONG_TEXT and len(texts) > _LONG_STRETCH:
            yield Markup("<s>{}</s> <i>{:,} words</i> <s>{}</s>").format(
                " ".join(texts[:10]), len(texts) - 20, " ".join(texts[-10:])
            )
        else:
            yield Markup("<s>{}</s>").format(" ".join(texts))


def holding(artifacts: pd.DataFrame, pick: str) -> list[bool]:
    """The poems that hold the word at position `pick`."""
    wanted = set(positions_in(pick))
    return [not wanted.isdisjoint(poem) for poem in _poems(artifacts)]


def word_map(study: Study, artifacts: pd.DataFrame, pick: str) -> Markup:
    """The text twice: shaded by the generator's use of each word, and by the participants'."""
    source = source_of(study)
    words, chosen = source.words, positions_in(pick)
    generator = source.counts.by_word / (study.backdrop.rows if study.backdrop else 1)
    used = np.array([at for poem in _poems(artifacts) for at in poem], np.intp)
    people = np.bincount(used, minlength=len(words)) / max(len(artifacts), 1)
    shares = np.array([generator, people])
    top = shares.max()
    # By square root, or a few small words would leave all the others in the lightest shade.
    shades = np.ceil(_SHADES * np.sqrt(shares / top)).astype(int)
    is_live = shares.max(axis=0) > 0
    tab_stop = chosen[0] if chosen and chosen[0] < len(words) else int(is_live.argmax())

    def word(side: int, at: int) -> Markup:
        if not is_live[at]:
            return Markup("<span>{}</span>").format(words[at].text)
        return Markup(
            '<button type="button" class="shade-{}" data-view="{}" '
            'aria-pressed="{}" tabindex="{}" title="In {} of the generator’s poems and {} of '
            'the participants’">{}</button>'
        ).format(
            shades[side, at],
            json.dumps(
                {"pick": None if at in chosen else str(at), "selected": None, "lasso": None}
            ),
            str(at in chosen).lower(),
            0 if at == tab_stop else -1,
            *map(_percent, shares[:, at]),
            words[at].text,
        )

    def text(side: int, title: str) -> Markup:
        lines = (Markup(" ").join(word(side, at) for at in its) for its in paragraphs_of(words))
        return Markup(
            '<div role="toolbar" aria-label="{0}" data-words><h3>{0}</h3><p>{1}</p></div>'
        ).format(title, Markup("</p><p>").join(lines))

    legend = Markup().join(
        Markup('<span class="shade-{}">{}</span>').format(n, _percent(top * (n / _SHADES) ** 2))
        for n in range(1, _SHADES + 1)
    )
    return Markup(
        '<div class="word-map"><h2>Who uses which words</h2><div class="word-map-texts">{}{}</div>'
        '<p class="word-map-legend">Share of poems with the word, up to {} '
        "Choose a word to pick out the poems that hold it.</p>{}</div>"
    ).format(
        text(0, "The generator"),
        text(1, "The participants"),
        legend,
        _differences(words, shares) if len(artifacts) else "",
    )


def _differences(words: Words, shares: Floats) -> Markup:
    gaps = np.abs(shares[1] - shares[0])
    rows = Markup().join(
        Markup("<tr><th scope=row>{}</th><td>{}</td><td>{}</td><td>{}</td></tr>").format(
            words[at].text, at, *map(_percent, shares[:, at])
        )
        for at in np.argsort(-gaps, kind="stable")[: min(_MOST_LISTED, np.count_nonzero(gaps))]
    )
    return Markup(
        "<details><summary>The largest differences, as a table</summary><table><thead><tr>"
        "<th>Word</th><th>Position</th><th>Generator</th><th>Participants</th></tr></thead>"
        "<tbody>{}</tbody></table></details>"
    ).format(rows)


def _poems(artifacts: pd.DataFrame) -> list[list[int]]:
    return [positions_in(label) for label in artifacts.reindex(columns=["words"])["words"]]


def _percent(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.001 else f"{share:.{1 if 0 < share < 0.1 else 0}%}"
