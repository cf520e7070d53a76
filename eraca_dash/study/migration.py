"""Studies of format 1, read and then rewritten as the current format.

Reading changes nothing on disk, so a backup or a read-only copy opens as it is. The first write
migrates the study, in one transaction.
"""

import hashlib
import sqlite3

# Each table that format 1 lacks or lays out otherwise, as a query that gives today's columns.
_FROM_FORMAT_1 = {
    "metrics": "SELECT *, 0 AS computed FROM main.metrics",
    "participants": """SELECT id, name,
        derived_key((SELECT value FROM settings WHERE key = 'identity'), id, name) AS key
        FROM main.participants""",
    "artifacts": """SELECT rowid AS rowid, id, participant_id, condition, "order", order_given,
        time, "group", text, metrics, labels, NULL AS source_id, NULL AS source_row,
        (SELECT value FROM settings WHERE key = 'kind') = '"erasure"'
            AND json_extract(labels, '$.finished') IS NOT NULL AS composed
        FROM main.artifacts""",
    "drafts": "SELECT '' AS id, '' AS artifact_id, 0 AS step, 0 AS place WHERE 0",
    "shown": "SELECT *, NULL AS mark FROM main.shown",
    "sources": "SELECT 0 AS id, '' AS name, '' AS digest, '' AS path_names WHERE 0",
    "vectors": "SELECT '' AS artifact_id, x'' AS vector WHERE 0",
    "answers": """SELECT 0 AS rowid, 0 AS participant_id, '' AS condition, '' AS task,
        '' AS question, 0 AS value WHERE 0""",
    "withdrawn": "SELECT '' AS name_hash WHERE 0",
}


def read_as_current(db: sqlite3.Connection) -> None:
    """Hide the old tables behind temporary views, for this connection only."""
    db.create_function("derived_key", 3, _derived_key, deterministic=True)
    for table, query in _FROM_FORMAT_1.items():
        db.execute(f"CREATE TEMP VIEW {table} AS {query}")


def migrate(db: sqlite3.Connection, schema: str) -> None:
    """Rebuild the changed tables, in the caller's transaction. Foreign keys must be off."""
    db.create_function("derived_key", 3, _derived_key, deterministic=True)
    blank = sqlite3.connect(":memory:")
    blank.executescript(schema)
    statements = blank.execute("SELECT tbl_name, sql FROM sqlite_master WHERE sql IS NOT NULL")
    changed = [sql for table, sql in statements if table in _FROM_FORMAT_1]
    blank.close()
    # Dropping a table forgets its highest id, which may be that of someone who withdrew.
    highest_ids = db.execute("SELECT name, seq FROM sqlite_sequence").fetchall()
    for table, query in _FROM_FORMAT_1.items():
        db.execute(f"CREATE TEMP TABLE old_{table} AS {query}")
        db.execute(f"DROP TABLE IF EXISTS main.{table}")
    for statement in changed:
        db.execute(statement)
    for table in _FROM_FORMAT_1:
        columns = ", ".join(f'"{row[1]}"' for row in db.execute(f"PRAGMA table_info(old_{table})"))
        db.execute(f"INSERT INTO main.{table} ({columns}) SELECT * FROM old_{table}")
    db.execute("DELETE FROM sqlite_sequence")
    db.executemany("INSERT INTO sqlite_sequence VALUES (?, ?)", highest_ids)


def _derived_key(*parts: object) -> str:
    """Every copy of one study gives a person the same key."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
