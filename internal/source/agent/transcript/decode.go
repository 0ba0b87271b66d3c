package transcript

import (
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"nacre/internal/lenient"
	"nacre/internal/source/terminal"
	"nacre/internal/timeline"
	"nacre/internal/wordlist"
)

func decode(data []byte, into any) bool { return json.Unmarshal(data, into, lenient.JSON) == nil }

func isWhole(data []byte) bool { return jsontext.Value(data).IsValid(lenient.JSON) }

func encode(cursor any) string {
	data, _ := json.Marshal(cursor, json.Deterministic(true)) // cursors hold only numbers
	return string(data)
}

// loose is a field that agents give several types. Any type but T's leaves it zero.
type loose[T any] struct{ V T }

func (l *loose[T]) UnmarshalJSON(data []byte) error {
	decode(data, &l.V)
	return nil
}

// object is a loose field whose T is a struct, and which may be large.
type object[T any] struct{ V T }

func (o *object[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() != '{' {
		return d.SkipValue()
	}
	return json.UnmarshalDecode(d, &o.V)
}

// blocks is content given as a string or as a list.
type blocks[T any] struct {
	Plain string
	List  []T
}

func (b *blocks[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	switch d.PeekKind() {
	case '"':
		return json.UnmarshalDecode(d, &b.Plain)
	case '[':
		return json.UnmarshalDecode(d, &b.List)
	}
	return d.SkipValue()
}

// prose is the text of content that is a string, or a list of blocks of which some have text.
type prose string

func (p *prose) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	var content blocks[object[struct {
		Text string `json:"text"`
	}]]
	err := content.UnmarshalJSONFrom(d)
	texts := []string{content.Plain}
	for _, block := range content.List {
		texts = append(texts, block.V.Text)
	}
	*p = prose(joinLines(texts...))
	return err
}

// number is a whole number that may be missing, null or something else.
type number timeline.Optional

func (n *number) UnmarshalJSON(data []byte) error {
	if value, err := strconv.ParseFloat(string(data), 64); err == nil && value > -1e18 && value < 1e18 {
		*n = number(timeline.Some(int64(value)))
	}
	return nil
}

func (n number) get() timeline.Optional { return timeline.Optional(n) }

// moment is a time written as RFC 3339, or as Unix seconds or milliseconds.
type moment timeline.Optional

func (m *moment) UnmarshalJSON(data []byte) error {
	*m = moment(parseMoment(strings.Trim(string(data), `"`)))
	return nil
}

func (m moment) get() timeline.Optional { return timeline.Optional(m) }

func parseMoment(text string) timeline.Optional {
	if at, err := time.Parse(time.RFC3339Nano, text); err == nil && at.Unix() > 0 {
		return timeline.Some(at.UnixMilli())
	}
	const year5138 = 1e11 // in seconds; in milliseconds it is 1973
	switch value, err := strconv.ParseFloat(text, 64); {
	case err == nil && value > 0 && value < year5138:
		return timeline.Some(int64(value*1000 + 0.5))
	case err == nil && value > 0 && value < year5138*1000:
		return timeline.Some(int64(value))
	}
	return timeline.Optional{}
}

// embedded is JSON that may be written inside a string.
type embedded []byte

func (e *embedded) UnmarshalJSON(data []byte) error {
	var text string
	if !decode(data, &text) {
		text = string(data)
	}
	*e = embedded(text)
	return nil
}

// failure is an error, given as text or as an object with a message.
type failure string

func (f *failure) UnmarshalJSON(data []byte) error {
	var described struct {
		Message string `json:"message"`
	}
	_ = decode(data, &described) || decode(data, &described.Message)
	*f = failure(described.Message)
	return nil
}

// argv is a command given as text or as a list of arguments, which is often a shell and its script.
type argv string

func (a *argv) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	var command blocks[string]
	err := command.UnmarshalJSONFrom(d)
	words := command.List
	if last := len(words) - 1; last >= 2 && wordlist.Has("-lc -c -Command /c", words[last-1]) && isShell(words[0]) {
		*a = argv(words[last])
	} else {
		*a = argv(command.Plain + terminal.Words(words))
	}
	return err
}

func isShell(program string) bool {
	name := program[strings.LastIndexAny(program, `/\`)+1:]
	return wordlist.Has("sh bash zsh dash fish pwsh powershell cmd", strings.TrimSuffix(name, ".exe"))
}
