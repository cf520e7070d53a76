-- Participants' codes come from this secret, so they never change and say nothing of a name.
CREATE TABLE code_secret (secret BLOB NOT NULL);
INSERT INTO code_secret VALUES (randomblob(16));
