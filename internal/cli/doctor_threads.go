package cli

import "nacre/internal/visible"

func (c *checkup) threads() {
	if c.ingester == nil {
		return
	}
	if !c.ingester.Config.Threads.Enabled {
		c.note("threads", "agents' conversations are not being kept; to keep them, run: nacre config enable threads")
		return
	}
	agents, err := c.ingester.TranscriptHealth()
	if err != nil {
		c.fault("threads", "%v", err)
	} else if len(agents) == 0 {
		c.note("threads", "no agent's transcripts were found; if one keeps them elsewhere, run this once with its variable set, such as CODEX_HOME")
	}
	for _, agent := range agents {
		const mostNamed = 3
		for _, file := range agent.Unreadable[:min(len(agent.Unreadable), mostNamed)] {
			c.fault("threads", "%s cannot be read: %v; repair it or move it away", visible.Path(file.Path), file.Err)
		}
		files, records := visible.Count(agent.Files, "file"), visible.Count(agent.Records, "record")
		switch {
		case agent.Drifted != "":
			c.fault("threads", "%s's format seems to have drifted: %d of %s are unknown and were skipped, many of them in %s; upgrade nacre, which then reads them again",
				agent.Agent, agent.Unknown, records, visible.Path(agent.Drifted))
		case agent.Unknown > 0:
			c.note("threads", "%s: %s, in which %d of %s are unknown and were skipped", agent.Agent, files, agent.Unknown, records)
		default:
			c.ok("threads", "%s: %s, %s", agent.Agent, files, records)
		}
	}
}
