"""What the Import page calls each option."""

from eraca_dash.errors import Message, Option
from eraca_dash.importing.reader.options import READINGS, SINGLE_ROLES

FIELDS = {
    "read_as": "The files hold",
    "pattern": "Pattern of file names",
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
    "draft_of": "Rows are drafts",
    "embed": "Embed texts or levels",
    "model": "Model",
    "vector": "Column of your own vectors",
}

_CONTROLS = {
    Option("order", "none"): "“Order” to “By time or row”",
    Option("participant", "file"): "“Person” to “By file name”",
    Option("participant", "row"): "“Person” to “A different one for each artifact”",
    **{
        Option("read_as", name): f"“The files hold” to “{words.capitalize()}”"
        for name, words in READINGS.items()
    },
    Option("participant"): "the role Participant",
    Option("condition"): "the role Condition",
    Option("task"): "the role Task",
    Option("draft_of"): "the role Draft of",
    Option("draft_of", "none"): "“Rows are drafts” to “No”",
    Option("group"): "the role Group",
    Option("time"): "the role Time",
    Option("text"): "the role Text",
    Option("tiles"): "the role Tile map",
    Option("metrics"): "the role Metric",
    Option("parameters"): "the role Parameter",
    Option("labels"): "the role Label",
    Option("images"): "a folder that holds the table and its pictures",
    Option("yes"): "“Make this change”",
    Option("as_new"): "“Add it beside the first”",
}


def in_page_words(message: Message) -> str:
    return message.worded(_control)


def _control(option: Option) -> str:
    label = f"“{FIELDS[option.name]}”" if option.name in FIELDS else str(option)
    if option in _CONTROLS:
        return _CONTROLS[option]
    if option.value and option.name in SINGLE_ROLES:
        return f"the role {option.name.replace('_', ' ').capitalize()} for “{option.value}”"
    return f"{label} to “{option.value}”" if option.value and option.name in FIELDS else label
