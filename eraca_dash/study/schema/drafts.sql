-- Each draft is a row of artifacts. This says whose, and is worked out again after every change.
CREATE TABLE drafts (
    id TEXT PRIMARY KEY REFERENCES artifacts ON DELETE CASCADE,
    artifact_id TEXT NOT NULL, -- the id of the last draft, which is the artifact
    step INTEGER NOT NULL, -- from 1
    place NUMERIC NOT NULL -- the artifact's order among that person's artifacts
) WITHOUT ROWID;
