package transcript

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"nacre/internal/lenient"
	"nacre/internal/timeline"
)

// capped keeps the start and the end of a text that is over MaxText.
func capped(text string) string {
	if len(text) <= MaxText {
		return text
	}
	const gap = "\n[…]\n"
	const half = (MaxText - len(gap)) / 2
	head, tail := text[:half], text[len(text)-half:]
	for _, boundary := range []string{"\n", " ", ","} {
		if end, start := strings.LastIndex(head, boundary), strings.Index(tail, boundary); end >= 0 && start >= 0 {
			return head[:end] + gap + tail[start+1:]
		}
	}
	return text[:max(0, strings.LastIndexAny(head, "\n ,"))] + gap
}

func joinLines(texts ...string) string {
	texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
	for i := range len(texts) - 1 {
		texts[i] = strings.TrimSuffix(texts[i], "\n")
	}
	return strings.Join(texts, "\n")
}

// describe writes a call's arguments as "name: value" lines. Strings lose their
// JSON escapes, which would hide words from a search and secrets from the scrubber.
func describe(arguments []byte) string {
	var lines []string
	name := ""
	d := jsontext.NewDecoder(bytes.NewBuffer(arguments), lenient.JSON)
	for {
		token, err := d.ReadToken()
		if err != nil {
			return strings.Join(lines, "\n")
		}
		switch within, count := d.StackIndex(d.StackDepth()); {
		case strings.ContainsRune("{}[]n", rune(token.Kind())):
		case within == '{' && count%2 == 1:
			name = token.String() + ": "
		default:
			lines = append(lines, name+token.String())
		}
	}
}

// between gives the text between the first opening and the last closing after it.
func between(text, opening, closing string) (inner string, found bool) {
	_, rest, found := strings.Cut(text, opening)
	end := strings.LastIndex(rest, closing)
	if !found || end < 0 {
		return "", false
	}
	return rest[:end], true
}

func tagged(text, tag string) string {
	inner, _ := between(text, "<"+tag+">", "</"+tag+">")
	return inner
}

// withoutTag removes every element of that name, which an agent added to what was said.
func withoutTag(text, tag string) string {
	open, end := "<"+tag+">", "</"+tag+">"
	if !strings.Contains(text, open) {
		return text
	}
	var kept strings.Builder
	for {
		before, rest, _ := strings.Cut(text, open)
		_, after, closed := strings.Cut(rest, end)
		if !closed {
			return strings.TrimSpace(kept.String() + text)
		}
		kept.WriteString(before)
		text = after
	}
}

func startsWithAny(text string, prefixes ...string) bool {
	text = strings.TrimSpace(text)
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// leadingNumber reads the number that text starts with.
func leadingNumber(text string) timeline.Optional {
	rest := strings.TrimLeft(strings.TrimPrefix(text, "-"), "0123456789")
	value, err := strconv.ParseInt(text[:len(text)-len(rest)], 10, 64)
	return timeline.Optional{Value: value, Known: err == nil}
}

// numberAfter reads the number after the last label in text.
func numberAfter(text, label string) timeline.Optional {
	if at := strings.LastIndex(text, label); at >= 0 {
		return leadingNumber(text[at+len(label):])
	}
	return timeline.Optional{}
}

// cutLastLine splits off the last line, if it starts with label, and gives the rest of that line.
func cutLastLine(text, label string) (before, value string, found bool) {
	trimmed := strings.TrimRight(text, "\r\n")
	start := strings.LastIndexByte(trimmed, '\n') + 1
	if value, found = strings.CutPrefix(trimmed[start:], label); !found {
		return text, "", false
	}
	return strings.TrimRight(trimmed[:start], "\r\n"), value, true
}

// within resolves a command's own directory against its thread's.
func within(base, dir string) string {
	switch {
	case dir == "":
		return base
	case path.IsAbs(dir) || filepath.IsAbs(dir):
		return dir
	case base == "" || dir[0] == '~':
		return ""
	}
	return filepath.Join(base, dir)
}

func stem(file string) string {
	name, _, _ := strings.Cut(filepath.Base(file), ".json")
	return name
}

// resume is a command that ends in a thread's id, unless a shell would take the id for something else.
func resume(command, id string) string {
	if id == "" || id[0] == '-' || strings.Trim(id, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.") != "" {
		return ""
	}
	return command + id
}

// unless drops an agent's stand-in for no output.
func unless(output, standIn string) string {
	if output == standIn {
		return ""
	}
	return output
}
