//go:build unix

package terminal

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"
)

func FuzzStart(f *testing.F) {
	f.Add("2\x00/bin/sh\x00sh\x00\x00A=b")
	f.Add("9223372036854775807\x00/bin/sh")
	f.Fuzz(func(t *testing.T, fields string) {
		start, err := decodeStart(base64.RawURLEncoding.EncodeToString([]byte(fields)))
		if err != nil || len(fields) > 50_000 {
			return
		}
		again, err := decodeStart(encodeStart(start))
		if err != nil || len(start.Args) == 0 || !strings.Contains(fields, start.Program) ||
			again.Program != start.Program || !slices.Equal(again.Args, start.Args) || !slices.Equal(again.Env, start.Env) {
			t.Errorf("%q comes back as %q, %v", start, again, err)
		}
	})
}
