CREATE TABLE settings (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
);

CREATE TABLE metrics (
    name TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    definition TEXT NOT NULL DEFAULT '',
    hidden INTEGER NOT NULL DEFAULT 0
);

-- Ids are never used again, so a participant's colour and marker never pass to another.
CREATE TABLE participants (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE
);

CREATE TABLE artifacts (
    id TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL UNIQUE, -- of the row as given, so that it is added only once
    participant_id INTEGER NOT NULL REFERENCES participants ON DELETE CASCADE,
    condition TEXT NOT NULL,
    "order" NUMERIC,
    order_given INTEGER NOT NULL,
    time REAL, -- seconds since 1970 when the setting time_kind is "date"
    "group" TEXT,
    text TEXT,
    metrics BLOB NOT NULL, -- little-endian float64s, named by the setting artifact_metrics
    labels TEXT NOT NULL -- a JSON object
);
CREATE INDEX artifacts_by_participant ON artifacts (participant_id, condition);

CREATE TABLE exclusions (
    participant_id INTEGER UNIQUE REFERENCES participants ON DELETE CASCADE,
    artifact_id TEXT UNIQUE REFERENCES artifacts ON DELETE CASCADE,
    reason TEXT NOT NULL,
    made TEXT NOT NULL DEFAULT (date('now')),
    CHECK ((participant_id IS NULL) <> (artifact_id IS NULL))
);
