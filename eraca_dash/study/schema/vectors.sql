CREATE TABLE vectors (
    artifact_id TEXT PRIMARY KEY REFERENCES artifacts ON DELETE CASCADE,
    vector BLOB NOT NULL -- little-endian float32s; the setting vectors says where they came from
);
