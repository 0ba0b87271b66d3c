-- One row: where search by meaning stands.
CREATE TABLE meaning (
	generation TEXT    NOT NULL DEFAULT '', -- names its files in the cache
	offered    INTEGER NOT NULL DEFAULT 0   -- last_text when a maintainer last set out to make vectors
);
INSERT INTO meaning DEFAULT VALUES;
