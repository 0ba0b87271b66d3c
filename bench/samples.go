package main

import (
	"slices"
	"time"
)

// A trial does a job once, checks the result and says how long it took.
type trial func(turn int) (time.Duration, error)

// samples are one contender's times in milliseconds, turn by turn, or why it failed.
type samples struct {
	ms  []float64
	err error
}

// takeTurns gives every trial each turn before the next turn begins. Who goes
// first changes, so that nobody always follows the same neighbour.
func takeTurns(turns int, trials map[string]trial) map[string]samples {
	results := map[string]samples{}
	for turn := range turns {
		for name, try := range trials { // a map's order is random
			s := results[name]
			if s.err != nil {
				continue
			}
			took, err := try(turn)
			results[name] = samples{append(s.ms, float64(took)/float64(time.Millisecond)), err}
		}
	}
	return results
}

// failing stands in for a trial that could not be set up.
func failing(err error) trial {
	return func(int) (time.Duration, error) { return 0, err }
}

// cell sums the samples up, unless the contender failed.
func (s samples) cell(summary func([]float64) float64) cell {
	if s.err != nil {
		return cell{err: s.err}
	}
	return cell{value: summary(s.ms)}
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func medianSeconds(ms []float64) float64 { return median(ms) / 1000 }

// mediansByCase gives each case's median, where the turns went round that many cases.
func mediansByCase(values []float64, cases int) []float64 {
	byCase := make([][]float64, cases)
	for turn, value := range values {
		byCase[turn%cases] = append(byCase[turn%cases], value)
	}
	medians := make([]float64, cases)
	for i := range byCase {
		medians[i] = median(byCase[i])
	}
	return medians
}

func meanCase(cases int) func([]float64) float64 {
	return func(values []float64) (mean float64) {
		for _, m := range mediansByCase(values, cases) {
			mean += m / float64(cases)
		}
		return mean
	}
}

func worstCase(cases int) func([]float64) float64 {
	return func(values []float64) float64 { return slices.Max(mediansByCase(values, cases)) }
}
