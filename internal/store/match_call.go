package store

import "nacre/internal/timeline"

// byCall pairs what an agent told its hook with what it wrote in its transcript, by the
// call's id. Their times can be far apart, since the user may have had to approve it.
func (m *matcher) byCall(other Source, sightings []*Sighting) {
	const day = 24 * 3600 * 1e6
	for _, s := range sightings {
		low, high := timeline.CallRange(s.Key)
		var best *Record
		var least int64
		for r := range m.records("WHERE row IN (SELECT row FROM sightings WHERE source = ?2 AND key BETWEEN ?3 AND ?4)"+notSeenBySource, m.source.ID, other.ID, low, high) {
			distance := max(s.At-r.At, r.At-s.At)
			if m.taken[r.Row] || distance > day {
				continue
			}
			// Some model servers give every call one id, so the text counts too.
			if r.Shape != s.Shape || r.Command != 0 && !s.Hidden && !Resembles(m.Text(r.Command), s.Command.String()) {
				if distance += day; !overlap(s.Outcome, r.Outcome) { // then another hook has rewritten the command
					continue
				}
			}
			if best == nil || distance < least {
				best, least = &r, distance
			}
		}
		if best != nil {
			m.pair(s, best)
		}
	}
}

func overlap(a, b timeline.Outcome) bool {
	const slack = tightSlack / 1000
	return a.Start.Value <= b.Start.Value+b.Duration.Value+slack && b.Start.Value <= a.Start.Value+a.Duration.Value+slack
}
