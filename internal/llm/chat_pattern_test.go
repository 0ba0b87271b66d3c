package llm

import (
	"fmt"
	"testing"

	"nacre/internal/config"
)

// A stream must read the same whether or not its chunks are matched against the one before.
func FuzzChunkPattern(f *testing.F) {
	chunk := func(content, rest string) string {
		return `{"choices":[{"delta":{"content":` + content + `}}]` + rest + `}`
	}
	for _, content := range []string{`"b"`, ` "é\n\"\u00e9"`, `"\ud800"`, "\"\xff\"", "\"\t\"", `""`, `null`, `"a","refusal":"b"`, `"a\"`, `"a","tool_calls":[{}]`} {
		for _, rest := range []string{"", `,"obfuscation":"x1"`, `,"error":"no"`, `,"usage":{"prompt_tokens":1}`} {
			f.Add(chunk(`"a"`, ""), chunk(content, rest))
			f.Add(chunk(`"a"`, rest), chunk(content, rest))
			f.Add(chunk(content, rest), chunk(content, rest))
		}
	}
	client, _ := New(config.Defaults().LLM)
	f.Fuzz(func(t *testing.T, first, second string) {
		read := func(forget bool) string {
			var heard []Delta
			s := chatStream{draft: &draft{client: client, hear: func(delta Delta) error { heard = append(heard, delta); return nil }}}
			_ = s.event("", []byte(first))
			if forget {
				s.pattern = chunkPattern{}
			}
			err := s.event("", []byte(second))
			return fmt.Sprint(heard, err, s.usage, s.finish, len(s.calls))
		}
		if got, want := read(false), read(true); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

func TestAChunkFitsThePatternOfTheLast(t *testing.T) {
	var pattern chunkPattern
	pattern.learn([]byte(`{"choices":[{"delta":{"content": "a"}}],"obfuscation":"x"}`), "a")
	if text, fits := pattern.text([]byte(`{"choices":[{"delta":{"content": "b\n"}}],"obfuscation":"Yz9"}`)); !fits || text != "b\n" {
		t.Errorf("got %q, %v", text, fits)
	}
}
