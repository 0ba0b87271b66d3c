package engine

import (
	"slices"
	"strings"
	"testing"

	"nacre/internal/llm"
)

func FuzzPiecesOfAReplyChangeNothing(f *testing.F) {
	f.Add(" <think>a</think>\n<thin b", uint8(2))
	f.Add("<think>a</think><think>b</think>c", uint8(0))
	f.Fuzz(func(t *testing.T, reply string, size uint8) {
		heardIn := func(size int) string {
			var heard strings.Builder
			v := voice{hear: func(delta llm.Delta) error { heard.WriteString(delta.Text); return nil }}
			for piece := range slices.Chunk([]byte(reply), size) {
				_ = v.delta(llm.Delta{Text: string(piece)})
			}
			_ = v.finish()
			return heard.String()
		}
		if whole, pieced := heardIn(len(reply)+1), heardIn(int(size)+1); whole != pieced || !strings.HasSuffix(reply, whole) {
			t.Errorf("whole it gives %q, and in pieces %q", whole, pieced)
		}
	})
}
