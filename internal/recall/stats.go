package recall

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"nacre/internal/index"
)

// Usage is how one command or program was used.
type Usage struct {
	Name     string `json:"name"`
	Runs     int    `json:"runs"`
	Exited   int    `json:"exited"` // runs whose status is known
	Failures int    `json:"failures"`
	// TypicalMS is the median duration, where that is a second or more.
	TypicalMS int64 `json:"typical_ms,omitzero"`

	row int64
}

// Stats sums up the runs that pass a filter.
type Stats struct {
	Runs     int     `json:"runs"`
	Commands int     `json:"commands"`
	Exited   int     `json:"exited"`
	Failures int     `json:"failures"`
	Top      []Usage `json:"top_commands"`
	Programs []Usage `json:"top_programs"`
	Failing  []Usage `json:"most_failed"`
	Slow     []Usage `json:"slowest"`
	// Activity counts dated runs, in local time.
	ByHour [24]int        `json:"by_hour"`
	ByDay  map[string]int `json:"by_day"`
}

// Stats gives the first few of each ranking.
func (m *Memory) Stats(filter Filter, most int) (stats Stats, notes []string, err error) {
	criteria, err := filter.resolve(time.Now())
	if err != nil {
		return stats, nil, err
	}
	notes, err = m.look(true, func(v *view) error {
		stats = v.stats(v.sieve(criteria), most)
		return nil
	})
	return stats, notes, err
}

// quarter is the step of every time zone's offset, so a quarter lies in one local hour.
const quarter = 15 * time.Minute

func (v *view) stats(s *sieve, most int) Stats {
	stats := Stats{ByDay: map[string]int{}}
	durations, quarters := v.Durations(), map[int64]int{}
	var commands []Usage
	programs := map[string]*Usage{}
	for command := range v.index.Candidates(index.Signature{}) {
		usage := s.usage(command, durations, quarters)
		if usage.Runs == 0 {
			continue
		}
		commands = append(commands, usage)
		stats.Runs, stats.Exited, stats.Failures = stats.Runs+usage.Runs, stats.Exited+usage.Exited, stats.Failures+usage.Failures
		name := programOf(command.Text)
		if programs[name] == nil {
			programs[name] = &Usage{row: usage.row}
		}
		program := programs[name]
		program.Runs, program.Exited, program.Failures = program.Runs+usage.Runs, program.Exited+usage.Exited, program.Failures+usage.Failures
	}
	for number, runs := range quarters {
		moment := time.UnixMicro(number * quarter.Microseconds())
		stats.ByHour[moment.Hour()] += runs
		stats.ByDay[moment.Format(time.DateOnly)] += runs
	}
	var byProgram []Usage
	for _, program := range programs {
		byProgram = append(byProgram, *program)
	}
	whole := func(command string) string { return command }
	stats.Commands = len(commands)
	stats.Top = v.leaders(commands, most, whole, func(u Usage) int64 { return int64(u.Runs) })
	stats.Programs = v.leaders(byProgram, most, programOf, func(u Usage) int64 { return int64(u.Runs) })
	stats.Failing = v.leaders(commands, most, whole, func(u Usage) int64 { return int64(u.Failures) })
	stats.Slow = v.leaders(commands, most, whole, func(u Usage) int64 { return u.TypicalMS })
	return stats
}

// usage also adds the command's runs to the count of each quarter of an hour.
func (s *sieve) usage(command *index.Command, durations []int64, quarters map[int64]int) (usage Usage) {
	var long []int64
	for _, runs := range command.Runs {
		for run, result := range s.runs(runs) {
			usage.Runs, usage.row = usage.Runs+1, max(usage.row, int64(run.Row))
			if result&exited != 0 {
				usage.Exited++
			}
			if result&failed != 0 {
				usage.Failures++
			}
			if result&dated != 0 {
				quarters[run.At()/quarter.Microseconds()]++
			}
			if int(run.Row) < len(durations) && durations[run.Row] > 0 {
				long = append(long, durations[run.Row])
			}
		}
	}
	// Runs that a history file did not time say nothing either way.
	if timed := max(usage.Exited, len(long)); len(long) > timed/2 {
		slices.Sort(long)
		usage.TypicalMS = long[len(long)-1-timed/2]
	}
	return usage
}

// leaders names the first few by some measure, with the store's text rather than the index's.
func (v *view) leaders(all []Usage, most int, name func(string) string, measure func(Usage) int64) []Usage {
	order := func(a, b Usage) int { return cmp.Or(cmp.Compare(measure(b), measure(a)), cmp.Compare(b.row, a.row)) }
	first := []Usage{}
	for _, usage := range all {
		if at, _ := slices.BinarySearchFunc(first, usage, order); at < most && measure(usage) > 0 {
			first = slices.Insert(first, at, usage)[:min(most, len(first)+1)]
		}
	}
	for i := range first {
		run, _ := v.run(first[i].row)
		first[i].Name = name(run.Command)
	}
	return first
}

// programOf is a quick guess that suits a chart; parsing every command would take a second.
func programOf(command string) string {
	for word := range strings.FieldsSeq(command) {
		if word != "sudo" && word != "time" && word != "env" && !strings.Contains(word, "=") {
			return path.Base(word)
		}
	}
	return command
}
