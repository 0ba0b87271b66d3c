package engine

import (
	"testing"
)

func FuzzArguments(f *testing.F) {
	f.Add(`"{\"a\":\"30\",\"b\":\"X \",\"c\":[\"[1,2e0]\"],\"d\":{\"e\":1}}"`)
	tool := NewTool("f", "", `{"type":"object","required":["a"],"properties":{"a":{"type":"integer"},"b":{"type":"string","enum":["x"],"default":"x"},
		"c":{"type":"array","maxItems":2,"items":{"type":"array","items":{"type":"integer"}}},"d":{"type":"object","properties":{"e":{"type":"boolean"}}}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		mended, err := tool.schema.arguments(text)
		if err != nil {
			return
		}
		if again, err := tool.schema.arguments(encode(mended)); err != nil || encode(again) != encode(mended) {
			t.Errorf("%s was mended again, to %s: %v", encode(mended), encode(again), err)
		}
	})
}
