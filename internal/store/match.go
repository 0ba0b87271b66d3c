package store

import (
	"cmp"
	"os"
	"slices"

	"nacre/internal/timeline"
)

// How far apart, in microseconds, two sources may place one run.
const (
	looseSlack = 2_000_000 // a history file's whole seconds, or a hook on a busy machine
	tightSlack = 250_000
	clockTick  = 50_000 // a file's modification time lags the clock
)

const notSeenBySource = " AND NOT EXISTS (SELECT 1 FROM sightings WHERE sightings.row = runs.row AND source = ?1)"

// matcher pairs a source's new sightings, one to one, with runs that only other sources have seen.
type matcher struct {
	*Tx
	source Source
	taken  map[int64]bool
	here   TextID // this machine's name
}

// match sets Row in each sighting that is of a run already stored.
func (tx *Tx) match(source Source, sightings []*Sighting) {
	var others timeline.Kind
	var partner Source
	for _, other := range tx.Sources() {
		if other.ID != source.ID {
			others |= other.Kind
		}
		if other.Kind|source.Kind == timeline.Calls {
			partner = other
		}
	}
	if others == 0 {
		return
	}
	host, _ := os.Hostname()
	m := matcher{tx, source, map[int64]bool{}, tx.FindText(NameRole, host)}
	for _, s := range sightings {
		m.taken[s.Row] = true
	}
	if partner.ID != 0 {
		m.byCall(partner, sightings)
	}
	m.byTime(unmatched(sightings, true))
	switch {
	case source.Kind == timeline.ShellFile && others != timeline.ShellFile:
		m.byCount(unmatched(sightings, false), "start IS NOT NULL ORDER BY start DESC")
	case source.Kind.Has(timeline.Recorders|timeline.Export) && others.Has(timeline.ShellFile):
		m.byCount(unmatched(sightings, true), "start IS NULL ORDER BY row DESC")
	}
}

func unmatched(sightings []*Sighting, dated bool) []*Sighting {
	return slices.DeleteFunc(slices.Clone(sightings), func(s *Sighting) bool { return s.Row != 0 || s.Start.Known != dated })
}

func (m *matcher) pair(s *Sighting, r *Record) {
	s.Row = r.Row
	m.taken[r.Row] = true
}

func (m *matcher) commandOf(s *Sighting) TextID { return m.FindText(CommandRole, s.Command.String()) }

// byTime pairs dated sightings with runs that started at about the same time:
// first those with the same text, then those that only resemble them.
func (m *matcher) byTime(sightings []*Sighting) {
	slices.SortStableFunc(sightings, func(a, b *Sighting) int { return cmp.Compare(a.At, b.At) })
	byCommand, byShape := map[TextID][]*Record{}, map[timeline.Shape][]*Record{}
	for first := 0; first < len(sightings); {
		last := first
		for last+1 < len(sightings) && sightings[last+1].At-sightings[last].At <= 4*looseSlack {
			last++
		}
		for r := range m.records("WHERE at BETWEEN ?2 AND ?3 AND start IS NOT NULL"+notSeenBySource+" ORDER BY at",
			m.source.ID, sightings[first].At-2*looseSlack, sightings[last].At+2*looseSlack) {
			byCommand[r.Command] = append(byCommand[r.Command], &r)
			byShape[r.Shape] = append(byShape[r.Shape], &r)
		}
		first = last + 1
	}
	if len(byShape) == 0 {
		return
	}
	for _, s := range sightings {
		if command := m.commandOf(s); command != 0 {
			byCommand[command] = m.pairEarliest(s, byCommand[command], func(*Record) bool { return true })
		}
	}
	for _, s := range sightings {
		if s.Row == 0 {
			byShape[s.Shape] = m.pairEarliest(s, byShape[s.Shape], func(r *Record) bool {
				return r.Command == 0 || s.Command.String() == "" || Resembles(m.Text(r.Command), s.Command.String())
			})
		}
	}
}

// pairEarliest takes the earliest run that fits, which pairs as many as can be
// paired, and gives back the candidates that later sightings may still want.
func (m *matcher) pairEarliest(s *Sighting, candidates []*Record, alike func(*Record) bool) []*Record {
	for len(candidates) > 0 && (m.taken[candidates[0].Row] || candidates[0].At < s.At-2*looseSlack) {
		candidates = candidates[1:]
	}
	const mostTries = 64 // keeps a million entries with one time from taking forever
	for _, r := range candidates[:min(len(candidates), mostTries)] {
		if !m.taken[r.Row] && m.simultaneous(s, r) && m.agrees(s, r) && alike(r) {
			m.pair(s, r)
			break
		}
	}
	return candidates
}

func (m *matcher) simultaneous(s *Sighting, r *Record) bool {
	kinds := r.Kinds &^ timeline.UndatedFile
	if kinds == m.source.Kind { // two files of one kind agree exactly, or are different histories
		return s.Start == r.Start
	}
	slack := int64(tightSlack)
	if s.Start.Value%1000 == 0 || r.Start.Value%1000 == 0 || (kinds | m.source.Kind).Has(timeline.Hook|timeline.Calls|timeline.NuDatabase|timeline.Copies) {
		slack = looseSlack
	}
	return max(s.At/1000-r.At/1000, r.At/1000-s.At/1000) <= slack/1000
}

// agrees is false if the two contradict each other.
func (m *matcher) agrees(s *Sighting, r *Record) bool {
	if r.Command == 0 {
		return true
	}
	differs := func(stored TextID, text string) bool {
		return stored != 0 && text != "" && stored != m.FindText(NameRole, text)
	}
	const foreign = timeline.Export | timeline.JSONLines
	otherMachine := (m.source.Kind | r.Kinds).Has(foreign) && differs(r.Host, s.Host.String())
	otherShell := differs(r.Shell, s.Shell.String())
	otherStatus := s.Exit.Known && r.Exit.Known && s.Exit != r.Exit
	if kinds := m.source.Kind | r.Kinds; kinds.Has(timeline.Calls) && !kinds.Has(foreign) {
		// Atuin's hooks for agents give 1 for any failure. A person's run of the same command is another run.
		return s.Agent == r.Agent && !differs(r.Author, s.Author.String()) && (!otherStatus || s.Failed() == r.Failed())
	}
	return !otherMachine && !otherShell && !otherStatus
}

// byCount pairs an undated history file with a source that recorded the same
// shell, in either order of arrival. With no times to go by, each run of a
// command on one side accounts for one on the other, newest first.
func (m *matcher) byCount(sightings []*Sighting, otherSide string) {
	// Agents seldom use a shell that keeps a history.
	sightings = slices.DeleteFunc(sightings, func(s *Sighting) bool { return s.Agent })
	query := "WHERE command IS ?2" + notSeenBySource + " AND " + otherSide
	byCommand := map[TextID][]*Sighting{}
	for _, s := range slices.Backward(sightings) {
		if command := m.commandOf(s); command != 0 {
			byCommand[command] = append(byCommand[command], s)
		}
	}
	for command, waiting := range byCommand {
		for r := range m.records(query, m.source.ID, command) {
			if waiting = m.pairNext(waiting, &r); len(waiting) == 0 {
				break
			}
		}
	}
	byShape := map[timeline.Shape][]*Sighting{}
	for _, s := range slices.Backward(sightings) {
		if s.Row == 0 {
			byShape[s.Shape] = append(byShape[s.Shape], s)
		}
	}
	if len(byShape) == 0 {
		return
	}
	m.pairResembling(byShape, otherSide)
	for r := range m.records(query, m.source.ID, TextID(0)) {
		byShape[r.Shape] = m.pairNext(byShape[r.Shape], &r)
	}
}

// pairResembling finds, among the latest recorded runs, those whose text the shell tidied before saving it.
func (m *matcher) pairResembling(byShape map[timeline.Shape][]*Sighting, otherSide string) {
	const latest, mostTries = 500, 64
	for r := range m.records("WHERE row > ?2 AND kinds & ?3 AND +command IS NOT NULL"+notSeenBySource+" AND "+otherSide,
		m.source.ID, m.state.LastRow-latest, int64(timeline.Recorders)) {
		waiting := byShape[r.Shape]
		i := slices.IndexFunc(waiting[:min(len(waiting), mostTries)], func(s *Sighting) bool { return Resembles(m.Text(r.Command), s.Command.String()) })
		if i >= 0 && len(m.pairNext(waiting[i:i+1], &r)) == 0 {
			byShape[r.Shape] = slices.Delete(waiting, i, i+1)
		}
	}
}

// pairNext offers a run to the first waiting sighting that can be of it.
func (m *matcher) pairNext(waiting []*Sighting, r *Record) []*Sighting {
	if m.taken[r.Row] {
		return waiting
	}
	// Those that started after the file was written come first, and cannot be in it.
	for len(waiting) > 0 && r.NotAfter.Known && waiting[0].Start.Value*1000 > r.NotAfter.Value*1000+clockTick {
		waiting = waiting[1:]
	}
	if len(waiting) == 0 || !m.couldBeOne(waiting[0], r) || !m.agrees(waiting[0], r) {
		return waiting
	}
	m.pair(waiting[0], r)
	return waiting[1:]
}

func (m *matcher) couldBeOne(s *Sighting, r *Record) bool {
	if r.Agent {
		return false
	}
	if s.Start.Known {
		fromHere := m.source.Kind != timeline.Export || m.here != 0 && m.FindText(NameRole, s.Host.String()) == m.here
		return fromHere && r.Kinds.Has(timeline.UndatedFile)
	}
	recordedHere := r.Kinds.Has(timeline.Recorders|timeline.Copies) || r.Kinds.Has(timeline.Export) && m.here != 0 && r.Host == m.here
	return recordedHere && r.Start.Value*1000 <= s.NotAfter.Value*1000+looseSlack
}
