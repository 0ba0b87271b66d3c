package recall

import (
	"cmp"
	"slices"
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

func (v *view) stats(s *sieve, most int) Stats {
	var all Usage
	var commands int
	top, topPrograms, failing, slow := leaders{most: most}, leaders{most: most}, leaders{most: most}, leaders{most: most}
	programs, c := v.index.Programs(), &counter{view: v, sieve: s, activity: newActivity(time.Now())}
	var byProgram []Usage
	for command := range v.index.CandidatesIn(s.mayAdmit, index.Signature{}) {
		usage := c.usage(command, slow.least)
		if usage.Runs == 0 {
			continue
		}
		commands++
		all.add(&usage)
		top.offer(&usage, int64(usage.Runs))
		failing.offer(&usage, int64(usage.Failures))
		slow.offer(&usage, usage.TypicalMS)
		program := programs(command)
		for len(byProgram) <= program {
			byProgram = append(byProgram, Usage{})
		}
		byProgram[program].add(&usage)
	}
	for _, program := range byProgram {
		topPrograms.offer(&program, int64(program.Runs))
	}
	whole := func(command string) string { return command }
	stats := Stats{
		Runs: all.Runs, Commands: commands, Exited: all.Exited, Failures: all.Failures,
		Top: top.named(v, whole), Programs: topPrograms.named(v, index.ProgramOf), Failing: failing.named(v, whole), Slow: slow.named(v, whole),
	}
	stats.ByHour, stats.ByDay = c.activity.totals()
	// Only the durations that could be among the slowest were worked out.
	for _, chart := range [][]Usage{stats.Top, stats.Failing} {
		for i, usage := range chart {
			var command index.Command
			if v.index.Find(v.Record(usage.row).Command, &command) {
				chart[i].TypicalMS = c.usage(&command, 0).TypicalMS
			}
		}
	}
	return stats
}

func (u *Usage) add(other *Usage) {
	u.Runs, u.Exited, u.Failures = u.Runs+other.Runs, u.Exited+other.Exited, u.Failures+other.Failures
	u.row = cmp.Or(u.row, other.row)
}

// counter goes through the runs of one command after another.
type counter struct {
	view     *view
	sieve    *sieve
	activity *activity
	long     []int64
}

// usage also adds the command's runs to the activity. It gives no typical duration that is under least.
func (c *counter) usage(command *index.Command, least int64) (usage Usage) {
	const second = 1000
	long, timed := c.long[:0], 0
	var count, exits, failures int
	var row uint32
	for part := range command.Runs {
		runs := c.sieve.inTime(command.Runs[part])
		for i := range runs {
			run := &runs[i]
			result := c.sieve.on(run)
			if result&admitted == 0 {
				continue
			}
			count, exits, failures, row = count+1, exits+result.count(exited), failures+result.count(failed), max(row, run.Row)
			if result&dated != 0 {
				c.activity.add(run.At())
			}
			if run.Duration >= second {
				timed++
			}
			if int64(run.Duration) >= min(max(least, second), index.LongestDuration) {
				long = append(long, c.duration(run))
			}
		}
	}
	usage = Usage{Runs: count, Exited: exits, Failures: failures, row: int64(row)}
	// Runs that a history file did not time say nothing either way.
	if timed = max(usage.Exited, timed); len(long) > timed/2 {
		slices.Sort(long)
		usage.TypicalMS = long[len(long)-1-timed/2]
	}
	c.long = long
	return usage
}

func (c *counter) duration(run *index.Run) int64 {
	if run.Duration == index.LongestDuration {
		return max(c.view.Record(int64(run.Row)).Duration.Value, index.LongestDuration)
	}
	return int64(run.Duration)
}

// leaders keeps the first few by some measure. Of equals, the last to arrive in the store wins.
type leaders struct {
	most  int
	first []measured
	least int64 // that can still get in
}

type measured struct {
	Usage
	measure int64
}

func (l *leaders) offer(usage *Usage, measure int64) {
	if measure > 0 && measure >= l.least {
		l.insert(measured{*usage, measure})
	}
}

func (l *leaders) insert(entry measured) {
	order := func(a, b measured) int { return cmp.Or(cmp.Compare(b.measure, a.measure), cmp.Compare(b.row, a.row)) }
	if len(l.first) == l.most && (l.most == 0 || order(entry, l.first[l.most-1]) > 0) {
		return
	}
	at, _ := slices.BinarySearchFunc(l.first, entry, order)
	if l.first = slices.Insert(l.first, at, entry)[:min(l.most, len(l.first)+1)]; len(l.first) == l.most {
		l.least = l.first[l.most-1].measure
	}
}

// named takes the store's text rather than the index's.
func (l *leaders) named(v *view, name func(command string) string) []Usage {
	first := []Usage{}
	for _, entry := range l.first {
		run, _ := v.run(entry.row)
		entry.Name = name(run.Command)
		first = append(first, entry.Usage)
	}
	return first
}
