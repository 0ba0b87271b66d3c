package document

import (
	"maps"
	"slices"
	"strconv"
)

// listIndex reads a key as a place in a list of so many items.
func listIndex(key string, length int) (index int, valid bool) {
	index, err := strconv.Atoi(key)
	return index, err == nil && index >= 0 && index < length
}

// SetWithin is [Document.Set] for a path through JSON lists, whose keys are places from 0.
// Everything above its last key must exist. The place after a list's last item appends one.
func (d *Document) SetWithin(path []string, value any) error {
	if d.Holds(path, value) {
		return nil
	}
	want := rebuilt(d.root, path, []any{plain(value)}).(map[string]any)
	return d.accept(d.syntax.put(newSource(d.text), path, value), path[:1], want)
}

// RemoveItem takes one item out of a JSON list.
func (d *Document) RemoveItem(path []string) error {
	return d.accept(d.syntax.cut(newSource(d.text), path), path[:1], rebuilt(d.root, path, nil).(map[string]any))
}

// rebuilt gives a copy of a table or a list in which none or one of values stands at path.
func rebuilt(holder any, path []string, values []any) any {
	if len(path) > 1 {
		inner, _ := child(holder, path[0])
		values = []any{rebuilt(inner, path[1:], values)}
	}
	if list, ok := holder.([]any); ok {
		if index, valid := listIndex(path[0], len(list)); valid {
			return slices.Replace(slices.Clone(list), index, index+1, values...)
		}
		return slices.Concat(list, values)
	}
	table, _ := holder.(map[string]any)
	result := map[string]any{}
	maps.Copy(result, table)
	for _, value := range values {
		result[path[0]] = value
	}
	return result
}

func child(holder any, key string) (value any, found bool) {
	switch holder := holder.(type) {
	case map[string]any:
		value, found = holder[key]
	case []any:
		if index, valid := listIndex(key, len(holder)); valid {
			return holder[index], true
		}
	}
	return value, found
}
