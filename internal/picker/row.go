package picker

import (
	"fmt"
	"slices"
	"time"

	"nacre/internal/recall"
	"nacre/internal/timeline"
	"nacre/internal/visible"
)

// columns are the widths of a list's columns; zero leaves one out.
type columns struct{ age, duration, status, command, dir int }

// chooseColumns leaves out what there is no room for, and what none of the runs knows.
func chooseColumns(runs []timeline.Run, width int) (c columns) {
	c.command = width - margin
	take := func(size, needs int, known func(timeline.Run) bool) int {
		if width < needs || !slices.ContainsFunc(runs, known) {
			return 0
		}
		c.command -= size + 1
		return size
	}
	c.age = take(4, 36, func(run timeline.Run) bool { return run.Start.Known })
	c.duration = take(6, 60, timeline.Run.Timed)
	c.status = take(4, 30, func(run timeline.Run) bool { return run.Exit.Known })
	c.dir = take(min(width/5, 32), 80, func(run timeline.Run) bool { return run.Dir != "" })
	return c
}

func (c columns) row(run timeline.Run, positions []int) line {
	l := make(line, 0, c.age+c.duration+c.status+c.command+c.dir+4) // and the gaps
	add := func(width int, text line) {
		if width > 0 {
			l = append(l, text.padded(width)...).with(" ", plain)
		}
	}
	add(c.age, styled(age(run, time.Now()), faint).rightAligned(c.age))
	add(c.duration, styled(duration(run), faint).rightAligned(c.duration))
	add(c.status, status(run))
	end := l.width() + c.command
	if run.Agent {
		l = append(l, styled(run.Author, magenta).cut(c.command/4)...).with(" ", plain)
	}
	l = append(l, excerpt(run.Command, positions, end-l.width())...)
	if c.dir > 0 {
		l = append(l.padded(end+1), styled(visible.Path(run.Dir), faint).tail(c.dir)...)
	}
	return l
}

func age(run timeline.Run, now time.Time) string {
	if !run.Start.Known {
		return ""
	}
	const day = 24 * time.Hour
	since := now.Sub(run.Started())
	for _, unit := range []struct {
		length time.Duration
		name   string
	}{{365 * day, "y"}, {30 * day, "mo"}, {day, "d"}, {time.Hour, "h"}, {time.Minute, "m"}} {
		if since >= unit.length {
			return fmt.Sprint(int(since/unit.length), unit.name)
		}
	}
	return "now"
}

func duration(run timeline.Run) string {
	if !run.Timed() {
		return ""
	}
	return visible.Duration(run.Duration.Value)
}

func status(run timeline.Run) line {
	switch {
	case run.Failed():
		return styled(fmt.Sprint("✗", run.Exit.Value), red)
	case run.Exit.Known:
		return styled("✓", green)
	}
	return nil
}

// facts is all that is known of a run's outcome and place, most telling first.
func facts(run timeline.Run) (l line) {
	add := func(known bool, text string, s style) {
		if known {
			l = l.with(text, s).with("  ", plain)
		}
	}
	add(run.Start.Known, visible.Time(run.Started()), faint)
	add(run.Failed(), fmt.Sprint("exit ", run.Exit.Value), red)
	add(run.Exit == timeline.Some(0), "exit 0", green)
	add(run.Timed(), duration(run), faint)
	add(run.Dir != "", visible.Path(run.Dir), plain)
	add(run.Agent, "by "+run.Author, magenta)
	return l
}

func tally(runs, failures int) string {
	if failures == 0 {
		return visible.Count(runs, "run")
	}
	return fmt.Sprintf("%s, %d failed", visible.Count(runs, "run"), failures)
}

func summary(hit recall.Hit) line {
	l := facts(hit.Run).with(tally(hit.Runs, hit.Failures), faint)
	if hit.Match() != "exact" {
		l = l.with("  "+hit.Match()+" match", faint)
	}
	return l
}
