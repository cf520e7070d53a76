"""What a column's header suggests that it is."""

import re
from collections.abc import Sequence

from eraca_dash.importing.reader.options import fold
from eraca_dash.kinds.registry import COLUMN_KINDS

# Patterns for a header in plain words, likeliest first.
_NUMBERED = "( ?(id|name|code|no|nr|num|number|index))?"
HEADERS = {
    "participant": [
        f"participant{_NUMBERED}",
        f"(user|subject|subj|player|person|respondent|worker){_NUMBERED}",
        "pid|uid|prolific ?p?id",
        f"(author|designer){_NUMBERED}|student ?(id|no|nr|num|number)",
    ],
    "order": [
        "order",
        f"(trial|step|sequence|seq|iteration|attempt|round|turn|run|artifact|order){_NUMBERED}",
        "(.* )?this n",
    ],
    "time": [
        "time",
        "time ?stamp|date ?time|date time|(created|saved|submitted)( at| on)?",
        "date",
    ],
    "condition": [f"condition{_NUMBERED}", "cond|treatment|arm"],
    "group": [f"group{_NUMBERED}", f"(generator|algorithm|model|method|prompt){_NUMBERED}"],
    "task": ["task"],
    "draft_of": ["draft of"],
    "actor": ["actor"],
    "text": ["text", "poem|story|essay|sentence|content|artifact|output|response|caption"],
    **{name: list(kind.headers) for name, kind in COLUMN_KINDS.items()},
}
DESIGN_TIMES = ["time|year|date", r".*\b(year|date|released?|launched|introduced|announced)\b.*"]
DESIGN_NAMES = ["name|label|text", "(.* )?(name|model|product|title|design|system|entity)"]
MODEL = re.compile(r"(model|product)( name)?")  # A name even where it is a number, as 8086 is.

MOMENT = re.compile(r".*(time|stamp|date|\bat)\b.*")
# Dates in a thing's life, or its record's, other than when it was made.
OTHER_DATE = re.compile(
    r".*\b(end|ended|clos(ed|ing)|discontinued|retired|modified|updated|accessed|expir\w+)\b.*"
)
BIRTH = re.compile(r".*(birth|\bborn\b|\bdob\b).*")
REMARK = re.compile(r"(.* )?(notes?|remarks?|comments?|description|abstract|reference)")
NO_ARTIFACT = re.compile(
    r"(.* )?(prompt|question|instructions?|feedback|name|title|address|agent|path|file|error)"
)
ID = re.compile(r"(.* )?(id|uuid|guid|pid|uid)")
# What has an id of its own in one person's log.
PART_OF_A_SESSION = re.compile(
    r".*\b(session|block|run|round|level|task|trial|condition|group|stimulus|item|prompt)\b.*"
)
COUNTER = re.compile(r"column 1|n|num|number|level|sample|item")
_NO_AMOUNT = r"(?!.*\b(of|in|per|has)\b)"  # As "lines of code" and "length of name" are.
MAY_BE_SERIAL = re.compile(
    rf"{_NO_AMOUNT}(.* )?(number|no|nr|num|code|phone|telephone|mobile|tel|zip|\w+nummer)"
)

_IDENTIFIER = re.compile(
    r"(.* )?(id|uuid|guid|pid|uid|seed)|index|idx|row|no|nr|key|version|"
    rf"|{_NO_AMOUNT}(.* )?(name|isbn|postcode|(zip|postal|post|completion) ?code"
    r"|(student|matriculation|phone|telephone|mobile|serial|account|id) ?(id|no|nr|number))"
)
# PsychoPy's loop counters, and its clock readings for each part of a trial.
_BOOKKEEPING = re.compile(
    r"(.+\.)?this(N|RepN|TrialN|Index|Row\.t)|.+\.(ran|order|started|stopped)|frameRate"
)


def in_words(header: str) -> str:
    """`User_ID`, `userId` and `user id` are all "user id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)
    return " ".join(re.findall(r"[^\W_]+", fold(spaced)))


def rank_of(header: str, patterns: Sequence[str]) -> int:
    """The place of the first pattern that fits, or the number of patterns if none does."""
    words = in_words(header)
    fitting = (rank for rank, pattern in enumerate(patterns) if re.fullmatch(pattern, words))
    return next(fitting, len(patterns))


def suggests(header: str, role: str) -> bool:
    return rank_of(header, HEADERS[role]) < len(HEADERS[role])


def says(header: str, pattern: re.Pattern[str]) -> bool:
    return bool(pattern.fullmatch(in_words(header)))


def names_no_measure(header: str) -> bool:
    return says(header, _IDENTIFIER) or bool(_BOOKKEEPING.fullmatch(header))
