package picker

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"nacre/internal/match"
	"nacre/internal/recall"
	"nacre/internal/timeline"
	"nacre/internal/tui"
	"nacre/internal/visible"
)

func TestEveryFrameFitsAndIsInert(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"git ", "x", "日本", "e\u0301", "🎉", "👩‍👩‍👧", "\n", "\r\n", "\t", "\x1b[2J", "\u009b", "\u202e", "\xff", strings.Repeat("long ", 30)}
	text := func() (text string) {
		for range random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 1500 {
		width, height := 1+random.IntN(120), 1+random.IntN(30)
		p := &picker{terminal: &tui.Terminal{Width: width}, message: text()}
		p.editor.Insert(text())
		p.results.query, _ = match.Parse(p.editor.Text())
		p.results.Notes = []string{text(), text()}
		for i := range random.IntN(12) {
			run := timeline.Run{Command: text(), Agent: i%2 == 0, Details: timeline.Details[string]{Dir: text(), Author: text(), Intent: text()}}
			run.Outcome = timeline.Outcome{Start: timeline.Some(0), Duration: timeline.Some(random.Int64()), Exit: timeline.Some(random.Int64N(300))}
			p.results.Hits, p.results.cursor = append(p.results.Hits, recall.Hit{Run: run}), random.IntN(i+1)
		}
		if hit, ok := p.results.selected(); ok && random.IntN(3) == 0 {
			runs := []timeline.Run{hit.Run}
			found := recall.Inspection{Runs: runs, Session: recall.Neighbours{Before: runs}}
			p.open(inspectorTitle, func(width int) []entry { return inspection(hit.Run, found, width) })
			p.page.move(random.IntN(20))
		}
		f := p.frame(width, height)
		if len(f.Rows) != height {
			t.Fatalf("%d rows on a screen of %d", len(f.Rows), height)
		}
		for _, row := range f.Rows {
			if got := row.Cut(width).String(); ansi.StringWidth(got) > width || visible.Line(got) != got {
				t.Fatalf("%q on a screen of %d columns", got, width)
			}
		}
	}
}

func TestTheManualNamesEveryKey(t *testing.T) {
	manual, err := os.ReadFile("../../docs/ctrl-r.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, b := range bindings() {
		for key := range strings.FieldsSeq(b.keys + " " + b.normal) {
			if !strings.Contains(string(manual), "`"+key+"`") {
				t.Errorf("%s is missing", key)
			}
		}
	}
}

func TestAFarMatchIsBroughtIntoView(t *testing.T) {
	command := "curl " + strings.Repeat("日本 ", 300) + "needle" + strings.Repeat(" x", 300)
	got := excerpt(command, match.Plain("needle").Positions(command), 40).Render(false)
	if !strings.HasPrefix(got, "curl") || !strings.Contains(got, "\x1b[0;1;4mneedle\x1b[0m") {
		t.Errorf("got %q", got)
	}
}

func TestTheQuestionCountsAllThatWouldBeForgotten(t *testing.T) {
	p := &picker{doomed: &recall.Doomed{Runs: 1, Messages: 2}}
	if got := p.question(); got != "Forget 1 run and 2 thread messages? y/n" {
		t.Error(got)
	}
}

func TestOutputFitsTheNarrowestScreen(t *testing.T) {
	for width := 1 - margin; width < 12; width++ {
		for _, line := range []recall.Line{{}, {Text: "a"}, {Text: "日本 refused", At: 7, Match: true}} {
			if row := outputRow(line, width); row.Width() > max(width, 0) {
				t.Errorf("%q in %d columns", row, width)
			}
		}
	}
}
