"""What a deposit holds, as its writer and its reader both know it."""

from eraca_dash.importing import DEPOSIT_MANIFEST
from eraca_dash.study.derived import DERIVED

VERSION = 1
MANIFEST = DEPOSIT_MANIFEST
BACKDROP = "backdrop.parquet"
ARTIFACTS = "artifacts.parquet"
DRAFTS = "drafts.parquet"
ANSWERS = "answers.parquet"
FILES = "files"

METRIC_FIELDS = ("name", "title", "definition", "hidden")  # earlier readers take no others
EXCLUDED = "excluded_before_deposit"
SETTINGS = (
    "designs",
    "plans",
    "parameters",
    "not_tasks",
    "not_drafts",
    "simulated",
    "zeros",
    DERIVED.key,
    "own_makers",
    EXCLUDED,
)
