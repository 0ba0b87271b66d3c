package picker

import (
	"fmt"
	"slices"
	"time"

	"nacre/internal/recall"
	"nacre/internal/timeline"
	"nacre/internal/tui"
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

func (c columns) row(run timeline.Run, positions []int) tui.Line {
	// Fresh memory is most of what a first frame costs, so a row takes no more than it needs, with its gutter.
	room := c.command
	if c.dir == 0 {
		room = min(room, len(run.Author)+len(run.Command))
	}
	l := make(tui.Line, 0, margin+c.age+c.duration+c.status+room+c.dir+4) // and the gaps
	add := func(width int, text tui.Line) {
		if width > 0 {
			l = append(l, text.Padded(width)...).With(" ", tui.Plain)
		}
	}
	add(c.age, tui.Styled(age(run, time.Now()), tui.Faint).RightAligned(c.age))
	add(c.duration, tui.Styled(duration(run), tui.Faint).RightAligned(c.duration))
	add(c.status, status(run))
	end := l.Width() + c.command
	if run.Agent {
		l = append(l, tui.Styled(run.Author, tui.Magenta).Cut(c.command/4)...).With(" ", tui.Plain)
	}
	l = append(l, excerpt(run.Command, positions, end-l.Width())...)
	if c.dir > 0 {
		l = append(l.Padded(end+1), tui.Styled(visible.Path(run.Dir), tui.Faint).Tail(c.dir)...)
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

func status(run timeline.Run) tui.Line {
	switch {
	case run.Failed():
		return tui.Styled(fmt.Sprint("✗", run.Exit.Value), tui.Red)
	case run.Exit.Known:
		return tui.Styled("✓", tui.Green)
	}
	return nil
}

// facts is all that is known of a run's outcome and place, most telling first.
func facts(run timeline.Run) (l tui.Line) {
	add := func(known bool, text string, s tui.Style) {
		if known {
			l = l.With(text, s).With("  ", tui.Plain)
		}
	}
	add(run.Start.Known, visible.Time(run.Started()), tui.Faint)
	add(run.Failed(), fmt.Sprint("exit ", run.Exit.Value), tui.Red)
	add(run.Exit == timeline.Some(0), "exit 0", tui.Green)
	add(run.Timed(), duration(run), tui.Faint)
	add(run.Dir != "", visible.Path(run.Dir), tui.Plain)
	add(run.Agent, "by "+run.Author, tui.Magenta)
	return l
}

func tally(runs, failures int) string {
	if failures == 0 {
		return visible.Count(runs, "run")
	}
	return fmt.Sprintf("%s, %d failed", visible.Count(runs, "run"), failures)
}

func summary(hit recall.Hit) tui.Line {
	l := facts(hit.Run).With(tally(hit.Runs, hit.Failures), tui.Faint)
	if hit.Match() != "exact" {
		l = l.With("  "+hit.Match()+" match", tui.Faint)
	}
	return l
}
