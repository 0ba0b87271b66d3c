package capture

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nacre/internal/config"
	"nacre/internal/scrub"
	"nacre/internal/testkit"
)

// Each byte of the input is a batch of lines, or a gap.
func FuzzEveryLineKeepsItsNumber(f *testing.F) {
	f.Add([]byte{3, 200, 1, 90, 90, 255, 2}, uint8(20))
	f.Add([]byte{250, 1}, uint8(0))
	scrubber, _ := scrub.New(scrub.Rules{})
	home := &testkit.Home{T: f, Dir: f.TempDir()}
	dirs := config.Dirs{Data: home.Dir}
	f.Fuzz(func(t *testing.T, batches []byte, room uint8) {
		home.T = t
		limit := 64 + 8*int(room)
		home.Check(os.RemoveAll(runDir(dirs, 1)))
		w, err := Create(dirs, 1, limit, "")
		home.Check(err)
		defer w.Close()
		numbered := func(first, end int) (text string) {
			for line := first; line < end; line++ {
				text += fmt.Sprintln(line)
			}
			return text
		}
		next, written := 1, 0
		for _, batch := range batches[:min(len(batches), 12)] {
			count := 1 + int(batch%64)
			if batch < 192 {
				home.Check(w.Append(Lines[scrub.Text]{next, scrubber.Output(numbered(next, next+count))}))
				written = next + count - 1
			}
			next += count
		}
		out, err := Read(dirs, 1, scrubber)
		home.Check(err)
		head, tail := Lines[string]{out.Head.First, out.Head.Text.String()}, Lines[string]{out.Tail.First, out.Tail.Text.String()}
		if head.Text != numbered(1, after(head)) || tail.Text != numbered(tail.First, after(tail)) || len(head.Text+tail.Text) > limit ||
			strings.Count(head.Text+tail.Text, "\n")+out.MissingLines != written || !strings.HasSuffix(head.Text+tail.Text, numbered(max(written, 1), written+1)) {
			t.Errorf("%d lines gave %q, %d missing, and %q", written, head.Text, out.MissingLines, tail.Text)
		}
	})
}

func FuzzDamagedFiles(f *testing.F) {
	f.Add(`{"Screen":{"First":3,"Text":"c\n"},"Limit":4}`, 1, "a\nb\n\x00\x00")
	f.Add(`{"Limit":-9}`, 1, "a\n")
	f.Add(`{"Screen":{"First":-2,"Text":"a\nb"}}`, 9223372036854775807, "a\nb\n")
	scrubber, _ := scrub.New(scrub.Rules{})
	home := &testkit.Home{T: f, Dir: f.TempDir()}
	dirs := config.Dirs{Data: home.Dir}
	f.Fuzz(func(t *testing.T, state string, first int, piece string) {
		home.T = t
		dir := runDir(dirs, 1)
		home.Check(os.RemoveAll(dir))
		home.Check(os.MkdirAll(dir, 0o700))
		home.Check(os.WriteFile(filepath.Join(dir, stateName), []byte(state), 0o600))
		home.Check(os.WriteFile(pieceFile(dir, first), []byte(piece), 0o600))
		out, err := Show(dirs, 1, scrubber)
		if err != nil || out.Head.First != 1 || out.MissingLines < 0 || out.Tail.Text != "" && out.Tail.First < 1 {
			t.Errorf("got %+v, %v", out, err)
		}
	})
}
