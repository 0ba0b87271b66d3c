package recall

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"nacre/internal/index"
	"nacre/internal/ingest"
	"nacre/internal/match"
	"nacre/internal/source/histfile"
	"nacre/internal/store"
	"nacre/internal/store/conversation"
)

// Selection picks runs, and messages of threads, to forget: those that meet every condition given.
type Selection struct {
	IDs     []string
	Text    string // the command holds this very text
	Command string // the command is this very text
	Source  string // a format's name, "hook", or a file's path
	Ignored bool   // today's ignore rules would have kept it out
	Filter

	noRuns bool // it names only threads
}

// Doomed is what a Selection picked.
type Doomed struct {
	Runs     int
	Commands []Hit // each distinct one with its latest run, newest first
	Distinct int   // commands, of which only the first are in Commands

	OtherRuns int // of those commands, that are not picked

	Messages int
	Threads  []DoomedThread // the latest first

	rows      []int64
	texts     map[string]bool
	vanishing []string // commands picked for their own sake, of which no run will be left
	inThreads ingest.ThreadDoom
}

// Select finds runs without changing anything.
func (m *Memory) Select(selection Selection) (doomed Doomed, notes []string, err error) {
	criteria, err := selection.resolve(time.Now())
	if err != nil {
		return doomed, nil, err
	}
	notes, err = m.look(true, func(v *view) error {
		if len(v.unsaved) > 0 {
			return m.report.Blocked // or the journal would keep what the store forgets
		}
		if m.report.Threads != nil && m.pace == ingest.Finish {
			return m.report.Threads // or what is still to be read would outlast the forgetting
		}
		doomed, err = v.selectWithThreads(selection, criteria, func(ofRuns Selection, alsoRows map[int64]bool) (Doomed, error) {
			wanted, err := v.selector(ofRuns, m.ingester)
			if err != nil {
				return Doomed{}, err
			}
			return v.doom(ofRuns, v.sieve(criteria), wanted, alsoRows), nil
		})
		if doomed.Runs == 0 {
			v.notes = append(v.notes, v.sieve(criteria).blindSpots()...)
		}
		return err
	})
	return doomed, notes, err
}

// selector tests the conditions that the sieve does not.
func (v *view) selector(selection Selection, ingester *ingest.Ingester) (func(*index.Command, index.Run) bool, error) {
	rows := map[uint32]bool{}
	for _, id := range selection.IDs {
		hit, err := v.byID(id)
		if err != nil {
			return nil, err
		}
		rows[uint32(hit.Row)] = true
	}
	sources, err := v.sourcesNamed(selection.Source)
	return func(command *index.Command, run index.Run) bool {
		fromSource := func(id int64) bool { return slices.Contains(sources, id) }
		return !selection.noRuns && (len(rows) == 0 || rows[run.Row]) &&
			(!selection.Ignored || ingester.Policy.Ignores(command.Text, v.index.Context(run.Context).Dir)) &&
			(selection.Source == "" || slices.ContainsFunc(v.SourcesOf(int64(run.Row)), fromSource))
	}, err
}

func (v *view) sourcesNamed(name string) (ids []int64, err error) {
	formats := map[string]string{ingest.ThreadsSource: ingest.ThreadsSource, "": "hook"}
	for _, file := range v.Files() {
		formats[file.Path] = file.Format
	}
	var known []string
	for _, source := range v.Sources() {
		if name == formats[source.Path] || source.Path == histfile.RealPath(name) {
			ids = append(ids, source.ID)
		}
		known = append(known, formats[source.Path], source.Path)
	}
	if slices.Sort(known); name != "" && ids == nil {
		return nil, badArgument("no run came from %q; the sources are %q", name, slices.DeleteFunc(slices.Compact(known), func(s string) bool { return s == "" }))
	}
	return ids, nil
}

func (v *view) doom(selection Selection, s *sieve, wanted func(*index.Command, index.Run) bool, alsoRows map[int64]bool) (doomed Doomed) {
	const mostShown = 50
	query := match.Plain(selection.Text)
	p := &podium{size: mostShown}
	doomed.texts = map[string]bool{}
	judge := func(command *index.Command) {
		var picked tally
		pick := func(run index.Run) {
			if picked.runs++; picked.runs == 1 || index.NewestFirst(run, picked.latest) < 0 {
				picked.latest = run
			}
			doomed.rows = append(doomed.rows, int64(run.Row))
			delete(alsoRows, int64(run.Row))
		}
		if _, ok := query.Literal(command.Text); ok && (selection.Command == "" || command.Text == selection.Command) {
			for _, runs := range command.Runs {
				for run := range s.runs(runs) {
					if wanted(command, run) {
						pick(run)
					}
				}
			}
		}
		if picked.runs > 0 && picked.runs == command.Count() {
			doomed.vanishing = append(doomed.vanishing, strings.Clone(command.Text))
		}
		for _, runs := range command.Runs {
			for _, run := range runs {
				if alsoRows[int64(run.Row)] {
					pick(run)
				}
			}
		}
		if picked.runs > 0 {
			p.offer(candidate{tally: picked})
			doomed.OtherRuns += command.Count() - picked.runs
			doomed.texts[strings.Clone(command.Text)] = true
		}
	}
	if len(selection.IDs) == 0 && !selection.noRuns {
		for command := range v.index.CandidatesIn(s.mayAdmit, signatureOf(selection.Text+selection.Command)) {
			judge(command)
		}
	}
	// What is left are runs that are named, or that go with a message.
	rows := slices.Collect(maps.Keys(alsoRows))
	for _, id := range selection.IDs {
		hit, _ := v.byID(id) // the selector found it
		rows = append(rows, hit.Row)
	}
	judged := map[store.TextID]bool{}
	for _, row := range rows {
		var command index.Command
		if id := v.Record(row).Command; !judged[id] && v.index.Find(id, &command) && !doomed.texts[command.Text] {
			judged[id] = true
			judge(&command)
		}
	}
	doomed.Runs, doomed.Distinct = len(doomed.rows), len(doomed.texts)
	for _, c := range p.sorted() {
		run, _ := v.run(int64(c.latest.Row))
		doomed.Commands = append(doomed.Commands, Hit{Run: run, Runs: c.runs})
	}
	return doomed
}

// Forget leaves only tombstones of the runs. They are gone from every answer at
// once, and from every file when Erase returns.
func (m *Memory) Forget(doomed Doomed) error {
	return m.writing(func() error {
		if err := m.ingester.Forget(doomed.rows); err != nil {
			return err
		}
		return errors.Join(m.ingester.ForgetThreads(doomed.inThreads), m.DropConversations())
	})
}

// DropConversations ends the assistant's conversations, which may repeat any text in other words.
func (m *Memory) DropConversations() error { return conversation.Drop(m.ingester.Dirs) }

// Erase clears forgotten text out of the database and the index. It rewrites both.
func (m *Memory) Erase() error {
	return m.writing(func() error {
		m.index.Close()
		return m.ingester.Tidy()
	})
}

func (m *Memory) writing(work func() error) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if err := m.ingester.Reload(); err != nil {
		return err
	}
	defer m.ingester.BePatient()()
	return work()
}

// StillHeld lists the history files of other programs that hold one of the commands.
func (m *Memory) StillHeld(doomed Doomed) ([]string, error) {
	var paths []string
	err := m.writing(func() (err error) {
		paths, err = m.ingester.HistoriesHolding(doomed.texts)
		return err
	})
	return paths, err
}
