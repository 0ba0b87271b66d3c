package document

import (
	"fmt"
	"maps"
	"reflect"
	"strings"
	"unicode"
)

// Table is a value to write whose keys keep their order.
type Table []Field

// Field is one key of a [Table].
type Field struct {
	Key   string
	Value any
}

// Literal is a number or a date. As text it compares the same in every format, even NaN.
type Literal string

// plain turns what a parser or a caller gives into the types that [Document.Get] names.
func plain(value any) any {
	switch value := value.(type) {
	case nil, string, bool:
		return value
	case Table:
		table := map[string]any{}
		for _, field := range value {
			table[field.Key] = plain(field.Value)
		}
		return table
	}
	switch value := reflect.ValueOf(value); value.Kind() {
	case reflect.Map:
		table := make(map[string]any, value.Len())
		for key, item := range value.Seq2() {
			name, isText := key.Interface().(string)
			if !isText { // YAML tells 1 from 1.0 and from "1"
				name = fmt.Sprintf("\x00%T %[1]v", key.Interface())
			}
			table[name] = plain(item.Interface())
		}
		return table
	case reflect.Slice:
		list := make([]any, value.Len())
		for i := range list {
			list[i] = plain(value.Index(i).Interface())
		}
		return list
	}
	return Literal(fmt.Sprint(value))
}

func isEmpty(value any) bool {
	table, ok := value.(map[string]any)
	return value == nil || ok && len(table) == 0
}

// with gives a copy of table that has value at path.
func with(table map[string]any, path []string, value any) map[string]any {
	if len(path) > 1 {
		inner, _ := table[path[0]].(map[string]any)
		value = with(inner, path[1:], value)
	}
	result := map[string]any{}
	maps.Copy(result, table)
	result[path[0]] = value
	return result
}

// without gives a copy of table that has nothing at path.
func without(table map[string]any, path []string) map[string]any {
	result := maps.Clone(table)
	if inner, ok := table[path[0]].(map[string]any); ok && len(path) > 1 {
		result[path[0]] = without(inner, path[1:])
	} else {
		delete(result, path[0])
	}
	return result
}

// sameAround compares two tables, but above path's last key lets an empty table
// pass for a null or missing one, which is how YAML and TOML may read it.
func sameAround(path []string, a, b map[string]any) bool {
	if len(path) == 1 {
		return len(a)+len(b) == 0 || reflect.DeepEqual(a, b)
	}
	innerA, okA := a[path[0]].(map[string]any)
	innerB, okB := b[path[0]].(map[string]any)
	return (okA || a[path[0]] == nil) && (okB || b[path[0]] == nil) &&
		sameAround(path[1:], innerA, innerB) && sameAround(path[:1], without(a, path[:1]), without(b, path[:1]))
}

// style is how a format writes a value on one line.
type style struct {
	key, text      func(string) string
	assign, spacer string // between key and value; inside a table's braces
}

func (s style) field(key string, value any) string { return s.key(key) + s.assign + s.inline(value) }

func (s style) inline(value any) string {
	var items []string
	switch value := value.(type) {
	case string:
		return s.text(value)
	case []string:
		for _, item := range value {
			items = append(items, s.text(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case []Table:
		for _, item := range value {
			items = append(items, s.inline(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case Table:
		for _, field := range value {
			items = append(items, s.field(field.Key, field.Value))
		}
		return "{" + s.spacer + strings.Join(items, ", ") + s.spacer + "}"
	}
	return fmt.Sprint(value)
}

// quote writes a string in the way that all the formats share.
func quote(text string) string {
	var out strings.Builder
	for _, char := range text {
		switch {
		case char == '"' || char == '\\':
			out.WriteString(`\` + string(char))
		case char <= 0xffff && !unicode.IsPrint(char):
			fmt.Fprintf(&out, `\u%04x`, char)
		default:
			out.WriteRune(char)
		}
	}
	return `"` + out.String() + `"`
}

// isWord says that key needs no quotes for the sake of its characters.
func isWord(key string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return strings.IndexAny(key, letters) == 0 && strings.Trim(key, letters+"0123456789_-") == ""
}
