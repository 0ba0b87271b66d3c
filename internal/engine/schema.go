package engine

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// schema is the part of JSON Schema that tools use. It mends what can only mean
// one thing, such as "30" for 30, which a client would silently ignore.
type schema struct {
	Type               string
	Properties         map[string]schema
	Required           []string
	Items              *schema
	MinItems, MaxItems int
	Enum               []string
	Default            any

	// lenient leaves out an optional property that is wrong, instead of refusing it.
	lenient bool
}

func (s schema) arguments(text string) (map[string]any, error) {
	value, _ := decode(text)
	if twice, ok := value.(string); ok {
		value, _ = decode(twice)
	}
	object, ok := value.(map[string]any)
	if !ok {
		return nil, errors.New("the arguments are not a JSON object")
	}
	return object, s.mendObject(object)
}

func (s schema) mendObject(object map[string]any) error {
	maps.DeleteFunc(object, func(_ string, value any) bool { return value == nil })
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		property, required := s.Properties[name], slices.Contains(s.Required, name)
		value, given := object[name]
		if list, ok := value.([]any); !given || property.Default != nil && ok && len(list) == 0 {
			if property.Default != nil {
				object[name] = property.Default
			} else if required {
				return fmt.Errorf("%s is missing", name)
			}
			continue
		}
		var err error
		if object[name], err = property.mend(value); err != nil && (required || !s.lenient) {
			return fmt.Errorf("%s %w", name, err)
		} else if err != nil {
			delete(object, name)
		}
	}
	return nil
}

func (s schema) mend(value any) (any, error) {
	if text, ok := value.(string); ok && s.Type != "string" && s.Type != "" {
		if decoded, ok := decode(text); ok {
			value = decoded
		}
	}
	switch s.Type {
	case "string":
		return s.mendString(value)
	case "integer":
		number, err := strconv.ParseFloat(fmt.Sprint(value), 64)
		if err != nil || number != math.Trunc(number) || math.Abs(number) > 1<<53 {
			return nil, errors.New("must be a whole number")
		}
		return int64(number), nil
	case "boolean":
		truth, err := strconv.ParseBool(fmt.Sprint(value))
		if err != nil {
			return nil, errors.New("must be true or false")
		}
		return truth, nil
	case "array":
		return s.mendArray(value)
	case "object":
		object, ok := value.(map[string]any)
		if !ok {
			return nil, errors.New("must be an object")
		}
		return object, s.mendObject(object)
	}
	return value, nil
}

func (s schema) mendString(value any) (any, error) {
	text, ok := value.(string)
	if !ok {
		return nil, errors.New("must be a string")
	}
	for _, choice := range s.Enum {
		if strings.EqualFold(choice, strings.TrimSpace(text)) {
			return choice, nil
		}
	}
	if s.Enum != nil {
		return nil, fmt.Errorf("must be one of %s", strings.Join(s.Enum, ", "))
	}
	return text, nil
}

func (s schema) mendArray(value any) (any, error) {
	if text, ok := value.(string); ok {
		value = []any{text}
	}
	items, ok := value.([]any)
	switch {
	case !ok:
		return nil, errors.New("must be an array")
	case len(items) < s.MinItems:
		return nil, fmt.Errorf("must hold at least %d items", s.MinItems)
	case s.MaxItems > 0 && len(items) > s.MaxItems:
		return nil, fmt.Errorf("must hold at most %d items", s.MaxItems)
	case s.Items == nil:
		return items, nil
	}
	for i, item := range items {
		var err error
		if items[i], err = s.Items.mend(item); err != nil {
			return nil, fmt.Errorf("has an item that %w", err)
		}
	}
	return items, nil
}
