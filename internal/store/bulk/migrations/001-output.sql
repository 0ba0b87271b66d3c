-- One row of counters.
CREATE TABLE state (
	removals INTEGER NOT NULL DEFAULT 0, -- counts the writes that removed text
	erased   INTEGER NOT NULL DEFAULT 0  -- removals whose bytes have left the file
);
INSERT INTO state DEFAULT VALUES;

-- What one run printed.
CREATE TABLE outputs (
	doc         INTEGER PRIMARY KEY,     -- a bulk.Doc
	run         INTEGER NOT NULL UNIQUE, -- the run's id
	version     INTEGER NOT NULL,        -- of the rules that scrubbed it
	lines       INTEGER NOT NULL,        -- that are kept
	bytes       INTEGER NOT NULL,
	packed      INTEGER NOT NULL,
	gap_after   INTEGER NOT NULL,        -- gap_lines lines are missing after this one
	gap_lines   INTEGER NOT NULL,
	interrupted INTEGER NOT NULL,
	full_screen INTEGER NOT NULL,
	withheld    TEXT    NOT NULL
);
CREATE INDEX outputs_by_version ON outputs (version);

-- Its text, as a fulltext.Table.
CREATE TABLE output_chunks (doc INTEGER NOT NULL, line INTEGER NOT NULL, word INTEGER NOT NULL, data BLOB NOT NULL);
CREATE INDEX output_chunks_by_line ON output_chunks (doc, line, word);
CREATE VIRTUAL TABLE output_words USING fts5 (words, content = '', contentless_delete = 1, tokenize = 'ascii');
INSERT INTO output_words (output_words, rank) VALUES ('deletemerge', 1);
INSERT INTO output_words (output_words, rank) VALUES ('hashsize', 8388608);
