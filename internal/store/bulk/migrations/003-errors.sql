-- Of each output that may be a failure's, the lines that tell why, as a fulltext.Table under the output's number.
CREATE TABLE error_chunks (doc INTEGER NOT NULL, line INTEGER NOT NULL, word INTEGER NOT NULL, data BLOB NOT NULL);
CREATE INDEX error_chunks_by_line ON error_chunks (doc, line, word);
CREATE VIRTUAL TABLE error_words USING fts5 (words, content = '', contentless_delete = 1, tokenize = 'ascii');
INSERT INTO error_words (error_words, rank) VALUES ('deletemerge', 1);
