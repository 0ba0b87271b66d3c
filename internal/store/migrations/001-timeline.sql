-- One row of counters.
CREATE TABLE state (
	last_row     INTEGER NOT NULL DEFAULT 0, -- rows, texts and changes are never renumbered or reused
	last_text    INTEGER NOT NULL DEFAULT 0,
	last_change  INTEGER NOT NULL DEFAULT 0,
	removals     INTEGER NOT NULL DEFAULT 0, -- counts the writes that removed text
	erased       INTEGER NOT NULL DEFAULT 0, -- removals whose bytes have left every file
	index_name   TEXT    NOT NULL DEFAULT '',
	index_row    INTEGER NOT NULL DEFAULT 0, -- last_row and last_change when that index was built
	index_change INTEGER NOT NULL DEFAULT 0
);
INSERT INTO state DEFAULT VALUES;

-- Every distinct piece of scrubbed text.
CREATE TABLE texts (
	id   INTEGER PRIMARY KEY,
	role INTEGER NOT NULL, -- 0 command, 1 name, 2 prose: says how it is scrubbed
	hash INTEGER NOT NULL,
	text TEXT    NOT NULL
);
CREATE INDEX texts_by_hash ON texts (hash);

-- A run whose command is NULL is a tombstone.
CREATE TABLE runs (
	row       INTEGER PRIMARY KEY,
	id        INTEGER NOT NULL,
	command   INTEGER REFERENCES texts,
	shape     INTEGER NOT NULL,
	kinds     INTEGER NOT NULL, -- the kinds of source that saw it
	at        INTEGER NOT NULL, -- its place on the timeline in microseconds; orders runs and is never shown
	not_after INTEGER,          -- for an undated run, when its file was last written (ms)
	start     INTEGER,          -- Unix ms
	duration  INTEGER,          -- ms
	exit      INTEGER,
	agent     INTEGER NOT NULL,
	dir       INTEGER REFERENCES texts,
	project   INTEGER REFERENCES texts,
	branch    INTEGER REFERENCES texts,
	revision  INTEGER REFERENCES texts,
	host      INTEGER REFERENCES texts,
	shell     INTEGER REFERENCES texts,
	session   INTEGER REFERENCES texts,
	author    INTEGER REFERENCES texts,
	intent    INTEGER REFERENCES texts
);
CREATE INDEX runs_by_time ON runs (at);
CREATE INDEX runs_by_command ON runs (command, start);

CREATE TABLE sources (
	id   INTEGER PRIMARY KEY,
	kind INTEGER NOT NULL,
	path TEXT    NOT NULL
);

-- One source's view of one run.
CREATE TABLE sightings (
	source INTEGER NOT NULL REFERENCES sources,
	key    INTEGER NOT NULL, -- the source's own key, or the entry's place in its sequence
	row    INTEGER NOT NULL REFERENCES runs,
	stamp  INTEGER,          -- in a sequence, the time that the entry bore (ms)
	PRIMARY KEY (source, key, row)
) WITHOUT ROWID;
CREATE INDEX sightings_by_run ON sightings (row, source);

-- The files that are read, and how far.
CREATE TABLE files (
	path    TEXT PRIMARY KEY,
	format  TEXT    NOT NULL,
	follow  INTEGER NOT NULL,
	stamp   TEXT    NOT NULL, -- size and modification time when it was last read
	cursor  TEXT    NOT NULL,
	problem TEXT    NOT NULL
) WITHOUT ROWID;

-- Runs that changed after the index was built, with the command that they had.
CREATE TABLE changes (
	change  INTEGER PRIMARY KEY,
	row     INTEGER NOT NULL,
	command INTEGER
);

-- How far each version of the scrubbing rules has been applied to texts.
CREATE TABLE scrubbed (
	version INTEGER PRIMARY KEY,
	through INTEGER NOT NULL
);

-- Checksums of the user's patterns that may rewrite stored text.
CREATE TABLE approved_patterns (checksum INTEGER PRIMARY KEY);
