-- One conversation with a coding agent.
CREATE TABLE threads (
	id        INTEGER PRIMARY KEY,
	agent     TEXT    NOT NULL,
	parent    INTEGER NOT NULL, -- the thread that it was forked from or works for, or 0
	subagent  INTEGER NOT NULL,
	started   INTEGER,          -- Unix ms
	updated   INTEGER,
	length    INTEGER NOT NULL, -- the number of its last message; numbers are never reused
	weight    INTEGER NOT NULL, -- about the bytes that its messages take in this file
	version   INTEGER NOT NULL, -- of the rules that scrubbed all of it, or 0
	untitled  INTEGER NOT NULL, -- its title may sum up something that must not be kept
	forgotten INTEGER NOT NULL, -- nothing said up to this time may come back
	session   TEXT    NOT NULL, -- the agent's own id for it
	title     TEXT    NOT NULL,
	dir       TEXT    NOT NULL,
	project   TEXT    NOT NULL,
	branch    TEXT    NOT NULL,
	model     TEXT    NOT NULL,
	resume    TEXT    NOT NULL
);
CREATE INDEX threads_by_time ON threads (updated);
CREATE INDEX threads_by_version ON threads (version);
CREATE INDEX threads_by_title ON threads (updated, title) WHERE title != '';
CREATE INDEX threads_by_session ON threads (session);

-- A message is stored once, however many forks have copied it. One whose role is empty is a tombstone.
CREATE TABLE messages (
	doc     INTEGER PRIMARY KEY,     -- a bulk.Doc, from its time and a serial number
	key     INTEGER NOT NULL UNIQUE, -- the transcript's
	thread  INTEGER NOT NULL,        -- where it was first said
	number  INTEGER NOT NULL,
	role    TEXT    NOT NULL,
	tool    TEXT    NOT NULL,
	at      INTEGER,                 -- Unix ms
	failed  INTEGER NOT NULL,
	head    INTEGER NOT NULL,        -- of a tool's lines, so many are its arguments and the rest its result
	bytes   INTEGER NOT NULL,
	version INTEGER NOT NULL
);
ALTER TABLE state ADD COLUMN last_message INTEGER NOT NULL DEFAULT 0;

-- The messages of each thread, in order.
CREATE TABLE entries (thread INTEGER NOT NULL, number INTEGER NOT NULL, doc INTEGER NOT NULL, PRIMARY KEY (thread, number)) WITHOUT ROWID;
CREATE INDEX entries_by_message ON entries (doc);

-- The runs that messages made. What they printed is in outputs, and is not kept twice.
CREATE TABLE message_runs (row INTEGER PRIMARY KEY, run INTEGER NOT NULL, doc INTEGER NOT NULL);
CREATE INDEX message_runs_by_message ON message_runs (doc);

-- Output that is part of a thread does not expire with age.
ALTER TABLE outputs ADD COLUMN lasting INTEGER NOT NULL DEFAULT 0;
CREATE INDEX outputs_ageing ON outputs (doc) WHERE NOT lasting;

-- Messages' text, as a fulltext.Table.
CREATE TABLE message_chunks (doc INTEGER NOT NULL, line INTEGER NOT NULL, word INTEGER NOT NULL, data BLOB NOT NULL);
CREATE INDEX message_chunks_by_line ON message_chunks (doc, line, word);
CREATE VIRTUAL TABLE message_words USING fts5 (words, content = '', contentless_delete = 1, tokenize = 'ascii');
INSERT INTO message_words (message_words, rank) VALUES ('deletemerge', 1);
INSERT INTO message_words (message_words, rank) VALUES ('hashsize', 8388608);

-- Where agents have been seen to keep transcripts.
CREATE TABLE transcript_roots (agent TEXT NOT NULL, dir TEXT NOT NULL, PRIMARY KEY (agent, dir)) WITHOUT ROWID;

-- How far each transcript has been read. Its path, which names a project, is not kept.
CREATE TABLE transcripts (
	key     INTEGER PRIMARY KEY,
	stamp   INTEGER NOT NULL, -- of the file, when it was last read to its end
	size    INTEGER NOT NULL,
	reader  INTEGER NOT NULL, -- the build of nacre that began it
	records INTEGER NOT NULL,
	unknown INTEGER NOT NULL, -- records that were not understood
	cursor  TEXT    NOT NULL,
	problem TEXT    NOT NULL,
	lately  INTEGER NOT NULL  -- how many in a thousand of the latest records were not understood
);
