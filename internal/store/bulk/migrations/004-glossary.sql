-- A shelf is about six days of messages, with what their runs printed. Its id is the top bits of their numbers.
CREATE TABLE shelves (
	id       INTEGER PRIMARY KEY,
	unlisted INTEGER,          -- the glossary may lack words of its messages from this serial number on
	bytes    INTEGER NOT NULL, -- about how much text that is
	stale    INTEGER NOT NULL, -- the glossary may have words of text that is gone
	changes  INTEGER NOT NULL
);
INSERT INTO shelves SELECT doc >> 50, 0, sum(100 + bytes), 0, 0 FROM messages GROUP BY 1;

-- The distinct words of each shelf, in which to look for part of one.
CREATE TABLE glossary (
	shelf   INTEGER NOT NULL,
	printed INTEGER NOT NULL, -- they are outputs', and not messages'
	hex     INTEGER NOT NULL, -- they are numbers and hashes, which are most words and seldom need reading
	words   BLOB    NOT NULL  -- each with the punctuation that touches it, between spaces
);
CREATE INDEX glossary_by_kind ON glossary (printed, hex, shelf);
