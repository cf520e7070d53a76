CREATE TABLE views (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    caption TEXT NOT NULL,
    fragment TEXT NOT NULL -- of the view's URL; it names no person
);
