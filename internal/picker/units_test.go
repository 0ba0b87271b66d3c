package picker

import (
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"nacre/internal/match"
	"nacre/internal/recall"
	"nacre/internal/timeline"
	"nacre/internal/visible"
)

// keysIn decodes input in which a NUL stands for a pause.
func keysIn(input string) (keys []key) {
	reader := keyReader{next: func(time.Duration) (b byte, ok bool, err error) {
		if input == "" {
			return 0, false, io.EOF
		}
		b, input = input[0], input[1:]
		return b, b != 0, nil
	}}
	for {
		k, ok, err := reader.read(0)
		if err != nil {
			return keys
		}
		if ok {
			keys = append(keys, k)
		}
	}
}

func TestEditing(t *testing.T) {
	const normal = "\x1b\x00"
	for _, c := range []struct {
		vi         bool
		keys, want string
	}{
		{false, "git push\x17pull", "git pull|"},
		{false, "a/b-c\x1b\x7f\x1bb\x1bd", "a/|-"},
		{false, "one two\x1b[1;5D\x0b\x01\x19 ", "two |one "},
		{false, "日e\u0301本\x1b[D\x7f", "日|本"},
		{false, "abc\x02\x02\x04\x15\x1a", "a|c"},
		{false, "\x1b[200~a\r\nb\tc\x03\x1b[A\x1b[201~!", "a b c\x03\x1b[A!|"},
		{false, "a\x1b[?62;22c\x1b]11;rgb:0000/0000/0000\x1b\\b", "ab|"},
		{true, "git push origin" + normal + "bbcwpull", "git pull| origin"},
		{true, "a.b c" + normal + "0wx$D", "ab| "},
		{true, "a.b c" + normal + "0dWP", "a.b| c"},
		{true, "k=v,w" + normal + "0dt,rX", "|Xw"},
		{true, "one two" + normal + "hciwx" + normal + "0deu", "|one x"},
		{true, "one" + normal + "ddjkAz", "z|"},
		{true, "one" + normal + "d" + normal + "Iz", "z|one"},
	} {
		e := editor{vi: c.vi}
		for _, k := range keysIn(c.keys) {
			e.press(k)
		}
		if got := strings.Join(e.chars[:e.cursor], "") + "|" + strings.Join(e.chars[e.cursor:], ""); got != c.want {
			t.Errorf("%q gives %q, want %q", c.keys, got, c.want)
		}
	}
}

func FuzzKeys(f *testing.F) {
	f.Add("ab c\x1b\x00dFac$é\x1b[200~x\x1b[201~\x1b\x00ré", true)
	f.Add("\x1b\x00exdiwpfétd", true)
	f.Add("\x1b[1;\xe4\x1b\x1b[A\x1bP\x17\x19", false)
	f.Fuzz(func(t *testing.T, input string, vi bool) {
		e := editor{vi: vi}
		for _, k := range keysIn(input) {
			if e.press(k); e.cursor < 0 || e.cursor > len(e.chars) || len(e.text()) > match.MaxQueryBytes {
				t.Fatalf("the cursor is at %d in %q", e.cursor, e.chars)
			}
		}
	})
}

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
		p := &picker{terminal: &terminal{width: width}, message: text()}
		p.editor.insert(text())
		p.results.query, _ = match.Parse(p.editor.text())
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
		if len(f.rows) != height {
			t.Fatalf("%d rows on a screen of %d", len(f.rows), height)
		}
		for _, row := range f.rows {
			var shown strings.Builder
			for _, c := range row.cut(width) {
				shown.WriteString(c.text)
			}
			if got := shown.String(); ansi.StringWidth(got) > width || visible.Line(got) != got {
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
	got := excerpt(command, match.Plain("needle").Positions(command), 40).render(false)
	if !strings.HasPrefix(got, "curl") || !strings.Contains(got, "\x1b[0;1;4mneedle\x1b[0m") {
		t.Errorf("got %q", got)
	}
}
