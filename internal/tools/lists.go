package tools

import (
	"cmp"
	"encoding/json"
	"strings"

	"nacre/internal/recall"
)

// List is an argument that is an array of strings.
type List struct{ To *[]string }

// Set takes anything but a JSON array for a single item.
func (v List) Set(text string) error {
	var items []json.RawMessage
	if json.Unmarshal([]byte(text), &items) != nil {
		*v.To, items = append(*v.To, text), nil
	}
	for _, raw := range items {
		var item string
		if json.Unmarshal(raw, &item) != nil {
			if item = string(raw); raw[0] == '[' || raw[0] == '{' {
				return wrongValue("an array of strings", text)
			}
		}
		*v.To = append(*v.To, item)
	}
	return nil
}

// Schema is that of an array of strings.
func (List) Schema() map[string]any { return arrayOf(Text{}.Schema()) }

func arrayOf(items map[string]any) map[string]any {
	return map[string]any{"type": "array", "items": items}
}

// Ranges is an argument that is an array of [first, last] pairs.
type Ranges struct{ To *[]recall.Range }

// Set also takes a bare pair, and what a person types: 10:20,35,-50:
func (v Ranges) Set(text string) error {
	var pairs [][]json.Number
	var pair []json.Number
	switch {
	case json.Unmarshal([]byte(text), &pairs) == nil:
	case json.Unmarshal([]byte(text), &pair) == nil:
		pairs = [][]json.Number{pair}
	default:
		pairs = typedPairs(text)
	}
	for _, pair := range pairs {
		var r recall.Range
		if len(pair) == 0 || len(pair) > 2 || (Number{&r.First}).Set(pair[0].String()) != nil || (Number{&r.Last}).Set(pair[len(pair)-1].String()) != nil {
			return wrongValue("pairs of line numbers, such as [[1, 40], [-20, -1]] or 1:40,-20:", text)
		}
		*v.To = append(*v.To, r)
	}
	return nil
}

func typedPairs(text string) (pairs [][]json.Number) {
	for part := range strings.SplitSeq(text, ",") {
		part = strings.TrimSpace(part)
		first, last, both := strings.Cut(part, ":")
		if dash := strings.IndexByte(part[min(1, len(part)):], '-'); !both && dash >= 0 {
			first, last = part[:dash+1], part[dash+2:]
		} else if !both {
			pairs = append(pairs, []json.Number{json.Number(part)})
			continue
		}
		pairs = append(pairs, []json.Number{json.Number(cmp.Or(first, "1")), json.Number(cmp.Or(last, "-1"))})
	}
	return pairs
}

// Schema is that of an array of arrays of integers.
func (Ranges) Schema() map[string]any { return arrayOf(arrayOf(Number{}.Schema())) }
