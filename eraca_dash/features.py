"""The one list of what the product is made of.

Each entry names a module under `eraca_dash`, which loads only when it is needed.
"""

from importlib import import_module
from types import ModuleType

# Each has `COMMANDS`, and imports the heavy libraries only when one runs.
COMMANDS = (
    "answers.cli",
    "compare.parameters.cli",
    "debrief.cli",
    "exporting.cli",
    "findings.cli",
    "importing.cli",
    "redactionist.cli",
    "server.cli.backup",
    "server.cli.serve",
    "server.cli.users",
    "study.cli",
    "surprise.cli",
)

# shell/page.py says what each has.
PAGES = (
    "answers.web",
    "compare.parameters.web",
    "compare.web",
    "debrief.web.page",
    "explore.web.page",
    "exporting.web",
    "findings.web.page",
    "importing.web.data_tab",
    "importing.web.page",
    "redactionist.web.compose",
    "redactionist.web.demo_guide",
    "redactionist.web.new_text",
    "server.web",
    "surprise.web.page",
    "vectors.web",
)

# The pages that can be drawn away from the dashboard. Each has a `DrawablePage` as `VIEW`.
VIEWS = {
    "pair": "explore.figures.pair",
    "corner": "explore.figures.corner",
    "trajectories": "explore.figures.trajectories",
    "compare": "compare.figures.view",
    "parameters": "compare.parameters.figures",
    "findings": "findings.figures.view",
    "answers": "answers.figures",
    "surprise": "surprise.figures.view",
}


# Each has a `QUESTION`. They are tested and shown in this order.
QUESTIONS = (
    "findings.questions.coverage",
    "findings.questions.typicality",
    "findings.questions.style",
    "findings.questions.convergence",
    "findings.questions.home_regions",
    "findings.questions.trends",
    "findings.questions.diversity",
)

# Each has a `COMPARISON`, which is tested after the questions.
COMPARISONS = ("compare.ranking", "compare.conditions", "compare.groups")

# Each has a `KIND`. A table's columns are tried against them in this order.
KINDS = (
    "kinds.text",
    "kinds.image",
    "kinds.tiles",
    "redactionist.kind",
)

# Its `picked` says which artifacts a view's search picks out.
SEARCH = "vectors.search"


def load(module: str) -> ModuleType:
    return import_module(f"{__package__}.{module}")
