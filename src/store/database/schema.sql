-- Format 2. `docs/study-format.md` describes each column.
CREATE TABLE document (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE samples (position INTEGER PRIMARY KEY, settings TEXT NOT NULL, result INTEGER) STRICT;
CREATE TABLE rigs (id INTEGER PRIMARY KEY, rig TEXT NOT NULL) STRICT;
CREATE TABLE results (id INTEGER PRIMARY KEY, info TEXT NOT NULL, rig INTEGER NOT NULL, source TEXT UNIQUE) STRICT;
CREATE TABLE frames (
    result INTEGER NOT NULL,
    frame INTEGER NOT NULL,
    facts TEXT NOT NULL,
    candidates BLOB NOT NULL,
    PRIMARY KEY (result, frame)
) STRICT;
CREATE TABLE unreadable_frames (
    result INTEGER NOT NULL,
    frame INTEGER NOT NULL,
    problem TEXT NOT NULL,
    PRIMARY KEY (result, frame)
) STRICT, WITHOUT ROWID;
CREATE TABLE audit (position INTEGER PRIMARY KEY, entry TEXT NOT NULL) STRICT;
