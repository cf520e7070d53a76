"""The columns that mean something to the product, and the order that names are listed in.

Users' columns are renamed to these roles once, on the way in. Of the other columns, the float64
ones are metrics and the rest are labels.
"""

import re

ROLES = ("id", "participant", "order", "time", "condition", "group", "text")
# The label that says what a person or generator was asked for. The backdrop may have it too.
TASK = "task"
# The labels that say of which artifact a row is a draft, and who made that draft.
DRAFT_OF, ACTOR = "draft of", "actor"

UNNAMED_PARTICIPANT = "All"
UNNAMED_GROUP = "(no group)"


def natural_key(name: str) -> list[tuple[int, str]]:
    """A sort key that puts P2 before P10."""
    parts = re.split(r"([0-9]+)", name)
    # Comparing digit runs by length, then by text, orders them as numbers of any size.
    return [
        (len(part.lstrip("0")), part.lstrip("0")) if index % 2 else (0, part.casefold())
        for index, part in enumerate(parts)
    ]
