-- A questionnaire's numbers. An empty condition or task stands for all of that person's.
CREATE TABLE answers (
    participant_id INTEGER NOT NULL REFERENCES participants ON DELETE CASCADE,
    condition TEXT NOT NULL,
    task TEXT NOT NULL,
    question TEXT NOT NULL,
    value REAL NOT NULL,
    PRIMARY KEY (participant_id, condition, task, question)
);
