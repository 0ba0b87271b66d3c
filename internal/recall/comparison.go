package recall

import (
	"math"
	"strings"
	"time"

	"nacre/internal/failure"
	"nacre/internal/timeline"
)

// Comparison is what differs between a failure and the last run of its command there that passed.
type Comparison struct {
	Pass timeline.Run
	Interval
	Modified
	// NewLines are the lines of the failure that the pass did not print, whatever their numbers.
	NewLines   []Range
	BothOutput bool
}

// compare gives nil unless the run failed and its command has passed there before.
func (v *view) compare(row int64) (found *Comparison, err error) {
	err = v.trace(func(t *tracer) error {
		failed := t.attemptAt(row)
		if t.resultOf(failed) != Failed {
			return nil
		}
		pass := t.lastPass(failed)
		if pass == nil {
			return nil
		}
		between := t.interval(pass, failed, func(step *attempt) bool { return t.mayBreak(failed, step) })
		between.Said = nil
		found = &Comparison{Pass: t.runOf(pass), Interval: between, Modified: t.modified(pass, failed, between)}
		if now, before := t.printedBy(failed), t.printedBy(pass); now != nil && before != nil {
			found.NewLines, found.BothOutput = newLines(now, before), true
		}
		return nil
	})
	return found, err
}

func (a *attempt) ended() time.Time { return time.UnixMilli(a.Start.Value + a.Duration.Value) }

// mayBreak takes, of what was done outside the project, only what reaches into it.
func (t *tracer) mayBreak(failed, step *attempt) bool {
	return step.ChangesShell() && step.Session == failed.Session || step.IsMachineWide() && t.resultOf(step) == Passed
}

// lastPass also takes the same work with other trimmings, if that is recent.
func (t *tracer) lastPass(failed *attempt) *attempt {
	const window = 200
	for record := range t.onwards(failed, math.MinInt64, window) {
		if t.inProjectOf(failed, record) {
			if other := t.attemptOf(*record); other.sameDir(failed) && other.Key() == failed.Key() && t.resultOf(other) == Passed {
				return other
			}
		}
	}
	return t.passingRepeat(failed, false)
}

func (t *tracer) printedBy(a *attempt) *printed {
	if t.long != nil {
		if stored := t.storedOutput(t.long, t.runOf(a)); stored != nil && stored.Withheld == "" {
			return stored
		}
	}
	if captured, _ := t.capturedOutput(a.Row); captured != nil && captured.Withheld == "" { // storing it reports a failure
		return captured
	}
	return nil
}

// newLines compares the ends of two outputs.
func newLines(now, before *printed) (ranges []Range) {
	const most = 2000
	known := map[string]bool{}
	for line := range strings.Lines(before.text.Lines(before.Lines-2*most, before.Lines)) {
		known[failure.Shape(line)] = true
	}
	for _, line := range now.appendLines(nil, Range{max(1, now.Lines-most+1), now.Lines}) {
		switch shape, last := failure.Shape(line.Text), len(ranges)-1; {
		case known[shape] || shape == "":
		case last >= 0 && ranges[last].Last >= line.Number-2:
			ranges[last].Last = line.Number
		default:
			ranges = append(ranges, Range{line.Number, line.Number})
		}
	}
	return ranges
}
