-- Ids are never used again, so that revoking from an old list cannot hit a newer link.
CREATE TABLE links (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    token_hash TEXT NOT NULL UNIQUE, -- the token itself is shown once and never stored
    participant_id INTEGER NOT NULL REFERENCES participants ON DELETE CASCADE,
    purpose TEXT NOT NULL,
    condition TEXT NOT NULL,
    made REAL NOT NULL, -- seconds since 1970
    expires REAL NOT NULL,
    revoked INTEGER NOT NULL DEFAULT 0
);
