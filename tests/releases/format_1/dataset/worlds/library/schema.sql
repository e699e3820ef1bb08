CREATE TABLE members (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL
);

CREATE TABLE books (
    id TEXT NOT NULL PRIMARY KEY,
    title TEXT NOT NULL,
    subject TEXT NOT NULL,
    pages INTEGER NOT NULL
);

CREATE TABLE loans (
    id TEXT NOT NULL PRIMARY KEY,
    member_id TEXT NOT NULL REFERENCES members (id),
    book_id TEXT NOT NULL UNIQUE REFERENCES books (id),
    due_on DATE NOT NULL,
    renewals INTEGER NOT NULL
);

CREATE TABLE holds (
    id TEXT NOT NULL PRIMARY KEY,
    member_id TEXT NOT NULL REFERENCES members (id),
    book_id TEXT NOT NULL REFERENCES books (id),
    note TEXT NOT NULL DEFAULT '',
    UNIQUE (member_id, book_id)
);
