-- A filter judges thousands of threads from this index alone.
DROP INDEX threads_by_time;
CREATE INDEX threads_by_time ON threads (updated, id, started, subagent, agent, dir, project);
