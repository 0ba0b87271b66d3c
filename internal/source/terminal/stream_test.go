package terminal

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"nacre/internal/config"
	"nacre/internal/scrub"
	"nacre/internal/store/capture"
)

func TestAMarkIsFoundWhereverAReadEnds(t *testing.T) {
	const opening = introducer + "t;"
	stream := "a\x1b[m" + opening + "start\x1fx\r\ny\ab\x1b"
	for cut := 1; cut < len(stream); cut++ {
		var shown []byte
		var marks []mark
		s := newSplitter("t")
		for _, part := range []string{stream[:cut], stream[cut:]} {
			s.split([]byte(part), func(text []byte) { shown = append(shown, text...) }, func(m mark) { marks = append(marks, m) })
		}
		if strings.Replace(string(shown), opening+"\a", "", 1) != "a\x1b[mb\x1b" || len(marks) != 1 || !slices.Equal(marks[0], mark{"start", "x\ny"}) {
			t.Errorf("cut at %d: showed %q and found %q", cut, shown, marks)
		}
	}
}

// keep takes output through a full queue and a transcript.
func keep(t *testing.T, output string) capture.Output {
	const limit = 1 << 20
	dirs := config.Dirs{Data: t.TempDir()}
	scrubber, _ := scrub.New(scrub.Rules{})
	writer, err := capture.Create(dirs, 1, limit, "")
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	q, text := newQueue(), newTranscript(writer, scrubber, limit, size{80, 24})
	for part := range slices.Chunk([]byte(output), 4093) {
		q.put(event{output: part})
	}
	for e, ok, _ := q.take(); ok; e, ok, _ = q.take() {
		if text.screen.Write(e.output); e.lost.bytes > 0 {
			text.lose(e.lost)
		}
	}
	text.finish()
	kept, err := capture.Read(dirs, 1, scrubber)
	if err != nil {
		t.Fatal(err)
	}
	return kept
}

func TestLinesKeepTheirNumbersWhenTheQueueOverflows(t *testing.T) {
	var output strings.Builder
	for n := 1; output.Len() < 2*mostQueued; n++ {
		fmt.Fprintf(&output, "%d %s\r\n", n, strings.Repeat(".", n%200))
	}
	kept := keep(t, output.String())
	tail := kept.Tail.Text.String()
	if !strings.HasPrefix(tail, fmt.Sprint(kept.Tail.First)) || kept.Tail.First+strings.Count(tail, "\n")-1 != strings.Count(output.String(), "\n") || len(tail) < 500_000 {
		t.Errorf("the tail has %d bytes, and its line %d is %.20q", len(tail), kept.Tail.First, tail)
	}
}

func TestLongLinesKeepTheirEndsWhenTheQueueOverflows(t *testing.T) {
	line := func(name string, size int) string {
		return name + "-start " + strings.Repeat("word ", size/5) + name + "-end"
	}
	for name, test := range map[string]struct {
		output, start, end string
		lines              int
	}{
		"one line":  {line("a", mostQueued+1<<20), "a-start", "a-end\n", 1},
		"two lines": {line("a", mostQueued/2) + "\r\n" + line("b", mostQueued/2+1<<20) + "\r\n", "a-start", "b-end\n", 2},
		"redrawn":   {strings.Repeat("\rdownloading the image, layer by layer", mostQueued/30), "[… about", "missing …]\n", 1},
	} {
		kept := keep(t, test.output)
		text := kept.Head.Text.String() + kept.Tail.Text.String()
		if !strings.HasPrefix(text, test.start) || !strings.HasSuffix(text, test.end) || strings.Count(text, "\n")+kept.MissingLines != test.lines {
			t.Errorf("%s: kept %.40q to %q, without %d lines", name, text, text[max(len(text)-40, 0):], kept.MissingLines)
		}
	}
}

func TestALargePasteIsLeftOutThoughItsEchoHasHoles(t *testing.T) {
	var paste, shown []byte
	for n := range 3000 {
		paste = fmt.Appendf(paste, "pasted line number %d of some file\r", n)
	}
	k, now := keysOf(paste, modes{lines: true, echo: true}), time.Now()
	var user typist
	user.press(k, now)
	for part := range slices.Chunk(slices.Concat(k.echo[:5003], k.echo[9001:], []byte("3000\r\ndone\r\n")), 4093) {
		before, after, _ := user.see(part, now.Add(time.Second))
		shown = slices.Concat(shown, before, after)
	}
	if string(shown) != "3000\r\ndone\r\n" {
		t.Errorf("kept %.200q", shown)
	}
}

func TestWhatWasTypedAheadIsToldFromAnUnfinishedLine(t *testing.T) {
	for _, test := range []struct {
		reads, line string // reads are parted by |
		want        int
	}{
		{"m|a|k|x|\b \b|e", "make", 4}, {"50%\r|m|a|k|e", "make", 4}, {" echo hidden", " echo hidden", 12},
		{"abc", "abc", 0}, {".|.|.|.|.", ".....", 0}, {"Waiting| ok", "Waiting ok", 0},
	} {
		user, now := typist{guessing: true}, time.Now()
		for read := range strings.SplitSeq(test.reads, "|") {
			user.see([]byte(read), now)
			now = now.Add(2 * keyGap)
		}
		if got := user.typedAhead(test.line, now); got != test.want {
			t.Errorf("%q: %d bytes were typed, want %d", test.reads, got, test.want)
		}
	}
}

func TestARunningOutputIsShownByNewRules(t *testing.T) {
	dirs := config.Dirs{Data: t.TempDir()}
	old, _ := scrub.New(scrub.Rules{})
	added, _ := scrub.New(scrub.Rules{Patterns: []string{"quince"}})
	writer, err := capture.Create(dirs, 1, 1<<20, "")
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	text := newTranscript(writer, old, 1<<20, size{80, 24})
	text.screen.Write([]byte("a quince\r\n"))
	text.publish(Unfinished)
	for scrubber, want := range map[*scrub.Scrubber]string{old: "a quince\n", added: "a [secret:"} {
		if shown, err := capture.Show(dirs, 1, scrubber); err != nil || !strings.HasPrefix(shown.Head.Text.String(), want) {
			t.Errorf("shown %+v, %v, want %q", shown, err, want)
		}
	}
}

func TestTruncationShowsNoPartOfASecret(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	secret := make([]byte, 30)
	_, _ = random.Read(secret)
	body := base64.StdEncoding.EncodeToString(secret)
	key := "-----BEGIN PRIVATE" + " KEY-----\r\n" + strings.Repeat(body+"\r\n", 300) + "-----END PRIVATE KEY-----\r\n"
	for name, output := range map[string]string{"keys": strings.Repeat(key, 200), "one line": strings.Repeat("x password="+body+" ", 40_000)} {
		kept := keep(t, output)
		text := kept.Head.Text.String() + kept.Tail.Text.String()
		if strings.Contains(text, body[:8]) || strings.Contains(text, body[32:]) || !strings.Contains(text, "[secret:") {
			t.Errorf("%s: part of the secret is kept", name)
		}
	}
}

func TestAnUnfinishedLineLosesOnlyAWordThatMayBeHalfASecret(t *testing.T) {
	for line, want := range map[string]string{
		"Password: ": "Password: ", "Downloading 45%": "Downloading 45%", "on http://localhost:3000": "on http://localhost:3000", "READY_42": "READY_42",
		"key ab_Zx81Qp": "key …", "at pg://me:hunter": "at …",
	} {
		if got := withoutHalfSecret(line); got != want {
			t.Errorf("%q gives %q", line, got)
		}
	}
}

func FuzzMarks(f *testing.F) {
	f.Add("a"+introducer+"t;start\x1fx\r\ny\ab"+introducer+"t;cut\x1b[m", uint8(3))
	f.Fuzz(func(t *testing.T, stream string, size uint8) {
		read := func(size int) (shown string, marks []mark) {
			s := newSplitter("t")
			for part := range slices.Chunk([]byte(stream), size) {
				s.split(part, func(text []byte) { shown += string(text) }, func(m mark) { marks = append(marks, m) })
			}
			return strings.ReplaceAll(shown, introducer+"t;\a", ""), marks
		}
		whole, wholeMarks := read(len(stream) + 1)
		if shown, marks := read(int(size) + 1); shown != whole || !slices.EqualFunc(marks, wholeMarks, slices.Equal) {
			t.Errorf("in parts %q and %q, and whole %q and %q", shown, marks, whole, wholeMarks)
		}
	})
}
