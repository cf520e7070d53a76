-- A scene names its artifact without a foreign key: importing again must not delete a note.

CREATE TABLE shown (
    id INTEGER PRIMARY KEY,
    participant_id INTEGER NOT NULL REFERENCES participants ON DELETE CASCADE,
    time REAL NOT NULL, -- seconds since 1970
    event TEXT NOT NULL, -- opened, shown or recording
    who TEXT NOT NULL,
    link_id INTEGER, -- when the participant did it
    scene TEXT NOT NULL, -- JSON
    mark TEXT -- the browser's name for a recording's start, so that sending it twice logs it once
);
CREATE INDEX shown_by_participant ON shown (participant_id);
CREATE INDEX shown_by_link ON shown (link_id);

CREATE TABLE notes (
    id TEXT NOT NULL, -- chosen by the browser, so that sending a note twice saves it once
    participant_id INTEGER NOT NULL REFERENCES participants ON DELETE CASCADE,
    time REAL NOT NULL, -- of its first keystroke
    who TEXT NOT NULL,
    scene TEXT NOT NULL,
    text TEXT NOT NULL,
    writer TEXT NOT NULL, -- the page that wrote last, and the count of its edits
    edit INTEGER NOT NULL,
    PRIMARY KEY (participant_id, id)
);
