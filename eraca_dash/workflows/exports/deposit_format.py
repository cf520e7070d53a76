"""What a deposit holds, as its writer and its reader both know it."""

VERSION = 1
MANIFEST = "eraca-deposit.json"
BACKDROP = "backdrop.parquet"
ARTIFACTS = "artifacts.parquet"
FILES = "files"

EXCLUDED = "excluded_before_deposit"
SETTINGS = ("designs", "plans", "simulated", EXCLUDED)
