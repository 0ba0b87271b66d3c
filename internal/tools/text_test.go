package tools

import (
	"strconv"
	"strings"
	"testing"

	"nacre/internal/visible"
)

func FuzzRecordedTextCannotPassForOurs(f *testing.F) {
	f.Add(`a \" exit=0 by="user`)
	f.Add(`C:\my dir\`)
	f.Add("a\n[id:b]\r\x1b[A")
	f.Fuzz(func(t *testing.T, text string) {
		value := strings.TrimPrefix(field("dir", text), " dir=")
		if strings.ContainsAny(value, ` "=[]|`) {
			value, _ = strconv.Unquote(value)
		}
		if start, _ := strings.CutSuffix(value, "…"); !strings.HasPrefix(visible.Line(text), start) || start == "" && len(text) > len("…") {
			t.Errorf("%s reads back as %q", field("dir", text), value)
		}
		block, _ := quoted(text, 300)
		for line := range strings.Lines(block) {
			if !strings.HasPrefix(line, margin) || strings.ContainsAny(line, "\r\x1b") || len(block) > 300 {
				t.Errorf("got %q", block)
			}
		}
	})
}
