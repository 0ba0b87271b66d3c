package llm

import (
	"bytes"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// chunkPattern is what surrounds the text in a chunk that holds nothing else of
// use. Most chunks of a stream differ from the last in their text alone, and
// comparing one costs a twentieth of decoding it.
type chunkPattern struct{ before, after []byte }

// learn takes a chunk, and the text that decoding it gave.
func (p *chunkPattern) learn(chunk []byte, text string) {
	const key, longest = `"content":`, 2 << 10
	p.before = p.before[:0]
	if len(chunk) > longest || bytes.Count(chunk, []byte(key)) != 1 {
		return
	}
	before, rest, _ := bytes.Cut(withoutPadding(chunk), []byte(key))
	if found, after, ok := cutString(rest); ok && found == text {
		p.before, p.after = append(append(p.before, before...), key...), append(p.after[:0], after...)
	}
}

// text gives the text of a chunk that fits the pattern.
func (p *chunkPattern) text(chunk []byte) (string, bool) {
	rest, fits := bytes.CutPrefix(withoutPadding(chunk), p.before)
	if !fits || len(p.before) == 0 {
		return "", false
	}
	text, after, ok := cutString(rest)
	return text, ok && bytes.Equal(after, p.after)
}

// withoutPadding drops the random letters in the field with which OpenAI ends each chunk.
func withoutPadding(chunk []byte) []byte {
	rest, ended := bytes.CutSuffix(chunk, []byte(`"}`))
	if !ended {
		return chunk
	}
	if rest = bytes.TrimRight(rest, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"); bytes.HasSuffix(rest, []byte(`,"obfuscation":"`)) {
		return rest
	}
	return chunk
}

// cutString reads the JSON string at the start of data.
func cutString(data []byte) (text string, rest []byte, ok bool) {
	data, quoted := bytes.CutPrefix(bytes.TrimPrefix(data, []byte(" ")), []byte(`"`))
	plain := true
	for i := 0; quoted && i < len(data); i++ {
		switch char := data[i]; {
		case char == '"' && plain:
			return string(data[:i]), data[i+1:], true
		case char == '"':
			unquoted, err := jsontext.AppendUnquote(nil, append([]byte{'"'}, data[:i+1]...))
			return string(unquoted), data[i+1:], err == nil
		case char == '\\':
			plain, i = false, i+1
		case char < ' ' || char >= utf8.RuneSelf:
			plain = false
		}
	}
	return "", nil, false
}
