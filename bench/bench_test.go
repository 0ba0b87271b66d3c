package main

import (
	"bytes"
	"errors"
	"strings"
	"testing"
)

func TestGeneratedHistoryHasTheStatedShape(t *testing.T) {
	const runs = 20_000
	for seed := range uint64(3) {
		commands := commandsIn(generate(runs, seed))
		if len(commands) != runs {
			t.Fatalf("seed %d: %d runs, want %d", seed, len(commands), runs)
		}
		distinct := map[string]bool{}
		var size, multiline, long, foreign float64
		for _, command := range commands {
			if distinct[command] {
				continue
			}
			distinct[command] = true
			size += float64(len(command))
			if strings.Contains(command, "\n") {
				multiline++
			}
			if len(command) > 500 {
				long++
			}
			if strings.ContainsFunc(command, func(r rune) bool { return r > 0x7f }) {
				foreign++
			}
		}
		count := float64(len(distinct))
		for _, c := range []struct {
			what           string
			got, low, high float64
		}{
			{"share of distinct commands", count / runs, 0.28, 0.32},
			{"their mean length", size / count, 63, 69},
			{"share with several lines", multiline / count, 0.003, 0.02},
			{"share over 500 bytes", long / count, 0.0001, 0.01},
			{"share beyond ASCII", foreign / count, 0.003, 0.04},
		} {
			if c.got < c.low || c.got > c.high {
				t.Errorf("seed %d: %s is %g, want %g to %g", seed, c.what, c.got, c.low, c.high)
			}
		}
	}
}

func TestTheSeedDecidesTheHistory(t *testing.T) {
	first := generate(1000, 1)
	if !bytes.Equal(first, generate(1000, 1)) || bytes.Equal(first, generate(1000, 2)) {
		t.Error("want the same history from the same seed, and another from another")
	}
}

func TestRatioIsToTheBestPeerThatAnswered(t *testing.T) {
	tab := &table{title: "100 runs"}
	tab.addSummary("search, ms", map[string]samples{
		ours:                   {ms: []float64{1, 3, 1, 90, 1, 3}},
		"Atuin":                {ms: []float64{8, 8}},
		"fzf":                  {ms: []float64{10, 30}},
		"terminal-history-mcp": {ms: []float64{0}, err: errors.New("no\nanswer")},
	}, meanCase(2))
	want := `| 100 runs | nacre | Atuin | terminal-history-mcp | fzf | best peer ÷ nacre |
|---|--:|--:|--:|--:|--:|
| search, ms | 2.0 | 8.0 | failed | 20.0 | 4.0x |

terminal-history-mcp failed: no answer
`
	if got := tab.markdown(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
