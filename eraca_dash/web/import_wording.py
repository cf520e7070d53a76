"""The reader's messages name options as the command line does. A page names its own controls."""

import re

FIELDS = {
    "missing": "Values that mean missing",
    "decimal": "Decimal mark",
    "dates": "Date order",
    "separator": "Separator",
    "encoding": "Encoding",
    "header": "Header row",
    "names": "Column names",
    "sheet": "Sheet",
    "order": "Order",
    "participant": "Person",
    "condition": "Condition",
    "group": "Group",
}

_ON_THE_PAGE = {f"--{option}": f"“{label}”" for option, label in FIELDS.items()} | {
    "--order none": "“Order” to “By time or row”",
    "--participant file": "“Person” to “By file name”",
    "--condition": "the role Condition",
    "--time": "the role Time",
    "--labels": "the role Label",
    "see --images": "add a folder that holds the table and its pictures",
    "--replace": "the command `eraca import --replace`",
}
_OPTION = re.compile(rf"(?<=[ (])({'|'.join(sorted(_ON_THE_PAGE, key=len, reverse=True))})\b")


def in_page_words(message: str) -> str:
    return _OPTION.sub(lambda option: _ON_THE_PAGE[option[0]], message)
