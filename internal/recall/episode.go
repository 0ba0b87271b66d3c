package recall

import (
	"math"
	"slices"
	"strings"
	"time"

	"nacre/internal/failure"
	"nacre/internal/timeline"
)

// Ending says how a failure came to an end.
type Ending string

// The endings.
const (
	NeverPassed Ending = "never_passed"
	PassedAgain Ending = "passed"         // the same work, in the same directory
	PassedAs    Ending = "passed_changed" // with another option or prefix, or in a directory nearby
	RanOn       Ending = "ran_on"         // it did not fail again, but was stopped, is still running, or has no status
)

// notFound is the status with which a shell blames a program's name.
const notFound = 127

// episode is a failure and the run that ended it.
type episode struct {
	failure, pass *attempt
	ending        Ending
	earlier       []*attempt // failures in a row before it with the same error, newest first
	likeness      float64
	differences   []failure.Difference // from the error that was asked about
	Interval                           // from the failure to the pass, once it is ranked
}

// follow looks for the run that ends a failure. If it first meets a later failure
// of the same work that is already in an episode, it gives that episode instead.
func (t *tracer) follow(failed *attempt, known map[int64]*episode) *episode {
	const window, patience, prompt = 200, 6, 2
	found := &episode{failure: failed, ending: NeverPassed}
	waited, met, program := 0, 0, ""
	if len(failed.Calls) > 0 {
		program = failed.Calls[0][0]
	}
	for record := range t.onwards(failed, math.MaxInt64, window) {
		inSession := record.Session != 0 && record.Session == failed.Session
		if !inSession && !t.inProjectOf(failed, record) {
			continue
		}
		// Most commands can be passed over without parsing them.
		if found.pass == nil && met >= prompt && failed.Exit.Value != notFound && !strings.Contains(t.text(record.Command), program) {
			continue
		}
		next := t.attemptOf(*record)
		if later := known[next.Row]; later != nil && found.pass == nil && next.sameDir(failed) && next.Does(failed.Task) {
			return later
		}
		switch ending := t.ends(failed, next, inSession && met < prompt); {
		case ending == PassedAgain:
			found.pass, found.ending = next, ending
			if !slices.Equal(next.Prefixes, failed.Prefixes) || len(next.Calls) != len(failed.Calls) {
				found.ending = PassedAs
			}
			return found
		case ending != NeverPassed && found.pass == nil:
			found.pass, found.ending = next, ending
		case next.Idle:
		case found.pass == nil:
			met++
		default: // a lesser ending stands unless the same work soon passes
			if waited++; waited == patience || known[next.Row] != nil {
				return found
			}
		}
	}
	if found.pass == nil {
		if found.pass = t.passingRepeat(failed, true); found.pass != nil {
			found.ending = PassedAgain
		}
	}
	return found
}

// ends judges one later run. If it is prompt, it was about the next thing done in that terminal.
func (t *tracer) ends(failed, next *attempt, prompt bool) Ending {
	same, here := next.Does(failed.Task), next.sameDir(failed)
	switch {
	case !here && (!same || !prompt || !isAboutPlace(t.errorOf(failed))):
		return NeverPassed
	case !same && !next.Amends(failed.Task, func(word string) bool { return t.errorOf(failed).Mentions(word) || failed.Exit.Value == notFound }):
		return NeverPassed
	}
	switch result := t.resultOf(next); {
	case next.Masked && t.errorOf(failed).Likeness(t.errorOf(next)) > 0:
		return NeverPassed
	case result == Passed && same && here:
		return PassedAgain
	case result == Passed:
		return PassedAs
	case result == Failed, !t.hasOutput(next), t.errorOf(next).Certain(), t.errorOf(failed).Likeness(t.errorOf(next)) > 0:
		return NeverPassed
	case (result == Stopped || !next.Duration.Known) && next.lasted() <= failed.Duration.Value: // it may not have got that far
		return NeverPassed
	}
	return RanOn
}

// lasted gives the milliseconds that a run took, or has taken so far.
func (a *attempt) lasted() int64 {
	return a.Duration.Or(timeline.Some(time.Now().UnixMilli() - a.Start.Value)).Value
}

// isAboutPlace is true of an error that changing directory may cure.
func isAboutPlace(e *failure.Error) bool {
	text := strings.ToLower(strings.Join(e.Lines(), " "))
	return slices.ContainsFunc([]string{"directory", "enoent", "makefile", "main module"}, func(sign string) bool { return strings.Contains(text, sign) })
}
