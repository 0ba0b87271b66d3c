package terminal

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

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
		if text.screen.Write(e.output); e.lost > 0 {
			text.lose(e.lost - 1)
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
