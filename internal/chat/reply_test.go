package chat

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"nacre/internal/tui"
	"nacre/internal/visible"
)

func layOut(width int, parts []string) (rows []string) {
	c := &chat{terminal: &tui.Terminal{Width: width}}
	for _, part := range parts {
		c.hear(part)
		c.settleReply(growingRows)
	}
	c.endReply()
	for _, row := range c.settled {
		rows = append(rows, row.String())
	}
	return rows
}

func TestAReplyIsLaidOut(t *testing.T) {
	got := layOut(24, []string{"\nUse **one** of `a**b` and **/*.go here\n\n\n```sh\n\tx `y`\n```\n\n"})
	if want := []string{"  Use one of a**b and ", "  **/*.go here", "", "      x `y`"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHowAReplyArrivesChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"word ", "x", "日本", "🎉", "\n", "\r\n", "\t", "\x1b[2J", "\u009b", "\u202e", "`", "*", "\n```\n", strings.Repeat("long", 20)}
	for range 1000 {
		width, parts := 10+random.IntN(70), make([]string, random.IntN(40))
		for i := range parts {
			parts[i] = pieces[random.IntN(len(pieces))]
		}
		rows := layOut(width, parts)
		if whole := layOut(width, []string{strings.Join(parts, "")}); !slices.Equal(rows, whole) {
			t.Fatalf("%q gives %q in parts, and %q whole", parts, rows, whole)
		}
		for _, row := range rows {
			if tui.Styled(row, tui.Plain).Width() >= width || visible.Line(row) != row {
				t.Fatalf("%q on a screen of %d columns", row, width)
			}
		}
	}
}

func FuzzReply(f *testing.F) {
	f.Add("# a\n**b** `c", "` 日本\r\n```sh\n\x1b[2J\n", uint8(0))
	f.Fuzz(func(t *testing.T, first, second string, extra uint8) {
		for _, row := range layOut(10+int(extra), []string{first, second}) {
			if tui.Styled(row, tui.Plain).Width() >= 10+int(extra) || visible.Line(row) != row {
				t.Errorf("got the row %q", row)
			}
		}
	})
}
