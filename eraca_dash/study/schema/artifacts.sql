CREATE TABLE settings (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
);

CREATE TABLE metrics (
    name TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    definition TEXT NOT NULL DEFAULT '',
    hidden INTEGER NOT NULL DEFAULT 0,
    computed INTEGER NOT NULL DEFAULT 0 -- measured by eraca or by the user's functions, not read
);

-- Ids are never used again, so a participant's colour and marker never pass to another.
CREATE TABLE participants (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    -- A restore can hand an id to another person, but never a key.
    key TEXT NOT NULL UNIQUE DEFAULT (lower(hex(randomblob(16))))
);

-- All that stays of a participant who withdrew: HMACs, under code_secret, of their name and of
-- the digests of their own files.
CREATE TABLE withdrawn (name_hash TEXT PRIMARY KEY) WITHOUT ROWID;

-- A file or table that artifacts came from.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL, -- the file's own, without folders; empty for a table in memory
    digest TEXT NOT NULL, -- SHA-256 of its bytes; empty once one of its participants has withdrawn
    path_names TEXT NOT NULL -- JSON: the participant or condition that its path gave it
);

CREATE TABLE artifacts (
    id TEXT PRIMARY KEY, -- given once, and kept through every correction
    participant_id INTEGER NOT NULL REFERENCES participants ON DELETE CASCADE,
    condition TEXT NOT NULL,
    "order" NUMERIC,
    order_given INTEGER NOT NULL,
    time REAL, -- seconds since 1970 when the setting time_kind is "date"
    "group" TEXT,
    text TEXT,
    metrics BLOB NOT NULL, -- little-endian float64s, named by the setting artifact_metrics
    labels TEXT NOT NULL, -- a JSON object
    source_id INTEGER REFERENCES sources, -- none if it was composed here, or stored in format 1
    source_row INTEGER,
    composed INTEGER NOT NULL DEFAULT 0 -- made in Compose, so it is in no file of the user's
);
CREATE INDEX artifacts_by_source ON artifacts (source_id);
CREATE INDEX artifacts_by_participant ON artifacts (participant_id, condition);

CREATE TABLE exclusions (
    participant_id INTEGER UNIQUE REFERENCES participants ON DELETE CASCADE,
    artifact_id TEXT UNIQUE REFERENCES artifacts ON DELETE CASCADE,
    reason TEXT NOT NULL,
    made TEXT NOT NULL DEFAULT (date('now')),
    CHECK ((participant_id IS NULL) <> (artifact_id IS NULL))
);
