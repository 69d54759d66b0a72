CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    identity BLOB NOT NULL UNIQUE,
    date INTEGER NOT NULL,
    name TEXT NOT NULL,
    address TEXT NOT NULL,
    subject TEXT NOT NULL,
    account TEXT NOT NULL,  -- where it was first seen, or '' for a file
    seen_at INTEGER NOT NULL
) STRICT;

-- Apart from the messages, so that listing and ordering them reads no mail.
CREATE TABLE copies (
    message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    zstd BLOB NOT NULL
) STRICT;

-- Every label ever given, so that undo can restore the one before. The current ones are the examples.
CREATE TABLE labels (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    label TEXT NOT NULL CHECK (label IN ('ham', 'spam')),
    source TEXT NOT NULL,
    bulk INTEGER NOT NULL,
    confirmed INTEGER NOT NULL,  -- a person looked at this very message
    account TEXT NOT NULL,
    given_at INTEGER NOT NULL,
    current INTEGER NOT NULL
) STRICT;
CREATE INDEX labels_by_message ON labels (message);
CREATE INDEX examples_by_label ON labels (label, account) WHERE current;
CREATE INDEX marks ON labels (id) WHERE current AND NOT bulk;

-- Goes up with every change to the examples except a new mark, which a model can simply append.
CREATE TABLE generation (number INTEGER NOT NULL) STRICT;
INSERT INTO generation VALUES (0);

CREATE TABLE checkpoints (
    file TEXT PRIMARY KEY,
    recipe TEXT NOT NULL,
    last_mark INTEGER NOT NULL,  -- it holds the bulk examples, and the marks up to this label
    layout TEXT NOT NULL,
    checksum INTEGER NOT NULL
) STRICT;

CREATE TABLE senders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    pattern TEXT NOT NULL,
    standing TEXT NOT NULL,
    account TEXT NOT NULL,
    UNIQUE (pattern, standing, account)
) STRICT;

CREATE TABLE settings (key TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT;
