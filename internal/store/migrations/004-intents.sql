-- These find the runs whose intent holds a text, without reading every text and run.
CREATE INDEX texts_of_prose ON texts (id, text) WHERE role = 2;
CREATE INDEX runs_by_intent ON runs (intent) WHERE intent IS NOT NULL;
