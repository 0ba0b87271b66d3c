package config

import (
	"testing"
)

func FuzzSettings(f *testing.F) {
	f.Add("[output]\nenabled = true\n[llm.models.a]\n[history]\nignore = ['a']\nignor = 1", `["a", 'b']`)
	f.Add("[llm.models.a]\nmodel = 'b'\n", "-1")
	f.Fuzz(func(t *testing.T, text, value string) {
		settings, err := Parse([]byte(text))
		if err != nil {
			return
		}
		if settings.Output.RunBytes() <= 0 {
			t.Errorf("a run may keep %d bytes", settings.Output.RunBytes())
		}
		for _, key := range settings.Keys() {
			_ = key.Set(value)
		}
	})
}
