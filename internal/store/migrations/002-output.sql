-- What has become of each run's output, as a timeline.Output. The text is in bulk.db.
ALTER TABLE runs ADD COLUMN output INTEGER NOT NULL DEFAULT 0;
