-- The accounts that the add-on has reported.
CREATE TABLE thunderbird_accounts (
    key TEXT PRIMARY KEY,
    profile TEXT NOT NULL,
    json TEXT NOT NULL,
    filtered INTEGER NOT NULL DEFAULT 1,
    since REAL,  -- when filtering began; NULL until the mail that was there has been noted
    synced_at REAL,  -- when the first download counts as over; NULL until it has begun
    sent_at REAL NOT NULL DEFAULT 0  -- how far the Sent folder has been read
) STRICT;

-- The host that connected last.
CREATE TABLE thunderbird_host (
    only INTEGER PRIMARY KEY CHECK (only = 1),
    profile TEXT NOT NULL,
    pid INTEGER NOT NULL,
    started REAL NOT NULL
) STRICT;

-- Inbox mail that catching up need not read.
CREATE TABLE thunderbird_seen (
    account TEXT NOT NULL REFERENCES thunderbird_accounts ON DELETE CASCADE,
    key BLOB NOT NULL,
    delivered INTEGER NOT NULL,  -- else it was there before, or came from another folder
    PRIMARY KEY (account, key)
) STRICT, WITHOUT ROWID;

-- How to find a message again, when the window wants it moved.
CREATE TABLE thunderbird_places (
    identity BLOB NOT NULL,
    account TEXT NOT NULL REFERENCES thunderbird_accounts ON DELETE CASCADE,
    key BLOB NOT NULL,
    message_id TEXT NOT NULL,
    folder TEXT NOT NULL,
    PRIMARY KEY (identity, account)
) STRICT, WITHOUT ROWID;
CREATE INDEX thunderbird_places_by_key ON thunderbird_places (key);

-- The training that the window has asked for.
CREATE TABLE thunderbird_training (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    lessons TEXT NOT NULL,
    done INTEGER NOT NULL DEFAULT 0,
    total INTEGER NOT NULL DEFAULT 0,
    summary TEXT NOT NULL DEFAULT ''  -- empty until it has finished
) STRICT;

-- Warnings that have been shown once.
CREATE TABLE thunderbird_warnings (text TEXT PRIMARY KEY) STRICT;
