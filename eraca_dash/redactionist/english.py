"""How common each word is in English, in occurrences per million words."""

from pathlib import Path

import pandas as pd

from eraca_dash.errors import EracaError
from eraca_dash.redactionist.words import Words


def english_frequencies(words: Words, subtlex: Path | None) -> list[float]:
    """From a SUBTLEX-US table if there is one, else from wordfreq. An unknown word scores 0."""
    if subtlex is None:
        from wordfreq import word_frequency

        return [round(word_frequency(word.spelling, "en") * 1e6, 6) for word in words]
    try:
        table = pd.read_csv(
            subtlex,
            sep="," if subtlex.suffix.lower() == ".csv" else "\t",
            usecols=["Word", "SUBTLWF"],
            dtype={"Word": str, "SUBTLWF": float},
            na_filter=False,  # "null" and "nan" are words
            encoding_errors="replace",
        )
    except ValueError as error:
        raise EracaError(
            f"{subtlex} is not a SUBTLEX table. It needs the columns Word and SUBTLWF, "
            "separated by tabs (or by commas in a .csv file)."
        ) from error
    known = dict(zip(table["Word"].str.lower().tolist(), table["SUBTLWF"].tolist(), strict=True))
    return [known.get(word.spelling, 0.0) for word in words]
