CREATE TABLE accounts (address TEXT PRIMARY KEY COLLATE NOCASE, json TEXT NOT NULL) STRICT;

CREATE TABLE health (
    account TEXT PRIMARY KEY COLLATE NOCASE REFERENCES accounts ON DELETE CASCADE,
    last_pass REAL,
    problem TEXT NOT NULL DEFAULT '',
    trouble TEXT,
    rejected BLOB,  -- two bytes that tell whether a rejected secret has been replaced
    trial TEXT NOT NULL DEFAULT ''
) STRICT;

-- Accounts, Thunderbird's too, some of whose own good mail has been learnt.
CREATE TABLE proven (account TEXT PRIMARY KEY COLLATE NOCASE) STRICT;

CREATE TABLE folders (
    account TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    uidvalidity INTEGER NOT NULL,
    uidnext INTEGER NOT NULL,
    showing INTEGER NOT NULL,
    looked_at REAL NOT NULL,
    since REAL NOT NULL,
    departures INTEGER NOT NULL,
    gaps INTEGER NOT NULL,
    losses INTEGER NOT NULL,
    PRIMARY KEY (account, name)
) STRICT;

-- Folders that the user has trained from as spam. Moving mail from Junk to one of them is no rescue.
CREATE TABLE spam_folders (
    account TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    name TEXT NOT NULL,
    PRIMARY KEY (account, name)
) STRICT;

CREATE TABLE places (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    account TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    folder TEXT NOT NULL,
    uidvalidity INTEGER NOT NULL,
    uid INTEGER NOT NULL,
    origin TEXT NOT NULL,
    stage TEXT NOT NULL,
    identity BLOB,
    arrived REAL NOT NULL,
    size INTEGER NOT NULL,
    marks INTEGER NOT NULL,
    found_at REAL NOT NULL,
    gone_at REAL,
    present_at REAL NOT NULL,
    home TEXT NOT NULL,
    failures INTEGER NOT NULL,
    UNIQUE (account, folder, uidvalidity, uid)
) STRICT;
CREATE INDEX places_by_identity ON places (identity) WHERE identity IS NOT NULL;
CREATE INDEX places_by_outline ON places (arrived, size, found_at);
CREATE INDEX places_unsettled ON places (account, stage) WHERE stage != 'settled';

-- The log, and the journal of moves.
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL,
    at REAL NOT NULL,
    account TEXT NOT NULL COLLATE NOCASE,
    front_end TEXT NOT NULL,
    identity BLOB NOT NULL,
    sender TEXT NOT NULL,
    subject TEXT NOT NULL,
    verdict TEXT,
    score REAL,
    action TEXT NOT NULL,
    cause TEXT NOT NULL,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    place INTEGER REFERENCES places ON DELETE SET NULL,
    copy INTEGER REFERENCES places ON DELETE SET NULL,
    started_at REAL NOT NULL,
    refusals INTEGER NOT NULL,
    event INTEGER,
    landed INTEGER NOT NULL,
    reviewed INTEGER NOT NULL
) STRICT;
CREATE INDEX decisions_by_identity ON decisions (identity);
CREATE INDEX decisions_by_place ON decisions (place) WHERE place IS NOT NULL;
CREATE INDEX decisions_by_copy ON decisions (copy) WHERE copy IS NOT NULL;
CREATE INDEX decisions_by_state ON decisions (state, account);
CREATE INDEX decisions_by_run ON decisions (run);
CREATE INDEX suspect_moves ON decisions (account, at) WHERE action = 'suspect';
