package scrub

import (
	"encoding/base64"
	"strings"
)

// A block is the lines indented under a label.
type block struct {
	label
	indent  int
	literal bool // the lines are the value itself
	encoded bool // values count when they are base64, as in a Kubernetes Secret
}

// plainFields hold no secret, even in a block called "auth" or "credentials".
const plainFields words = "key image tag bucket tenant cluster project schema table role"

func (f *finder) blockLine(line string, indent int) {
	b := f.memory.block
	if b.literal {
		if text := strings.TrimRight(line[indent:], " "); b.accepts(text) && !strings.Contains(text, ": ") {
			f.add(line, indent, indent+len(text), b.kind)
		}
		return
	}
	name, _, found := strings.Cut(line, ": ")
	if name := strings.Trim(name, ` "`); !found || strings.HasSuffix(name, ".crt") || !b.encoded && (describes(name) || plainFields.has(name)) {
		return
	}
	v := readValue(line, skip(line, len(name)+1, blank))
	text := v.in(line)
	if b.encoded && !isEncodedSecret(text) || !b.encoded && !v.quoted && isCode(text) {
		return
	}
	if b.accepts(text) {
		f.add(line, v.start, v.end, b.kind)
	}
}

func isEncodedSecret(s string) bool {
	plain, err := base64.StdEncoding.Strict().DecodeString(s)
	if err != nil || len(plain) < 6 {
		return false
	}
	binary := strings.ContainsFunc(string(plain), func(r rune) bool { return r > '~' || r < ' ' && r != '\n' })
	return !binary || strings.HasSuffix(s, "=") && isRandomMixed(s)
}
