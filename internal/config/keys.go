package config

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2"
)

// Key is one setting of a particular Config.
type Key struct {
	Name  string // such as picker.keymap
	tag   reflect.StructTag
	field reflect.Value
}

const modelsPrefix = "llm.models."

// Keys lists the settings in the order of their declaration, and then those of each named model.
func (c *Config) Keys() []Key {
	var keys []Key
	for section, fields := range reflect.ValueOf(c).Elem().Fields() {
		keys = appendKeys(keys, section.Tag.Get("toml"), fields)
	}
	for _, alias := range slices.Sorted(maps.Keys(c.LLM.Models)) {
		keys = appendKeys(keys, modelsPrefix+alias, reflect.ValueOf(c.LLM.Models[alias]).Elem())
	}
	return keys
}

func appendKeys(keys []Key, table string, fields reflect.Value) []Key {
	for field, value := range fields.Fields() {
		if leaf := field.Tag.Get("toml"); leaf != "-" && value.Kind() != reflect.Map {
			keys = append(keys, Key{table + "." + leaf, field.Tag, value})
		}
	}
	return keys
}

// Path splits a setting's name into the keys of the file. A model's alias may hold dots.
func Path(name string) []string {
	rest, named := strings.CutPrefix(name, modelsPrefix)
	if !named {
		return strings.Split(name, ".")
	}
	if dot := strings.LastIndexByte(rest, '.'); dot > 0 && strings.Trim(rest[dot+1:], "abcdefghijklmnopqrstuvwxyz_") == "" {
		return []string{"llm", "models", rest[:dot], rest[dot+1:]}
	}
	return []string{"llm", "models", rest}
}

// Key finds a setting by name; the error suggests the nearest one. A setting of a new alias adds that model.
func (c *Config) Key(name string) (Key, error) {
	if path := Path(name); len(path) == 4 && strings.HasPrefix(name, modelsPrefix) && c.LLM.Models[path[2]] == nil {
		models := map[string]*NamedModel{path[2]: {}}
		maps.Copy(models, c.LLM.Models)
		c.LLM.Models = models
	}
	for _, key := range c.Keys() {
		if key.Name == name {
			return key, nil
		}
	}
	return Key{}, c.unknownKey(name)
}

func (c *Config) unknownKey(name string) error {
	distance := func(key Key) int {
		section, leaf, _ := strings.Cut(key.Name, ".")
		return min(levenshtein.ComputeDistance(name, key.Name),
			levenshtein.ComputeDistance(name, leaf), levenshtein.ComputeDistance(name, section))
	}
	nearest := slices.MinFunc(c.Keys(), func(a, b Key) int { return distance(a) - distance(b) })
	return fmt.Errorf("unknown setting %q; did you mean %s?", name, nearest.Name)
}

// Help says what the setting does.
func (k Key) Help() string { return k.tag.Get("help") }

// Choices are the values that the setting may have, if there are only a few.
func (k Key) Choices() []string {
	if k.tag.Get("form") == "backend" {
		return backendNames()
	}
	return strings.FieldsFunc(k.tag.Get("choices"), func(char rune) bool { return char == ',' })
}

// Variable is the environment variable that overrides the setting.
func (k Key) Variable() string {
	return "NACRE_" + strings.ToUpper(strings.ReplaceAll(strings.ReplaceAll(k.Name, ".", "_"), "-", "_"))
}

// Value is a bool, an int, a string or a []string.
func (k Key) Value() any { return k.field.Interface() }

// Set takes a value as a person types it. A list is a TOML array, or one bare item.
func (k Key) Set(text string) error {
	switch field := k.field.Addr().Interface().(type) {
	case *bool:
		value, err := strconv.ParseBool(text)
		if err != nil {
			return fmt.Errorf("%s takes true or false, not %q", k.Name, text)
		}
		*field = value
	case *int:
		value, err := strconv.Atoi(text)
		if err != nil {
			return fmt.Errorf("%s takes a whole number, not %q", k.Name, text)
		}
		*field = value
	case *string:
		*field = text
	case *[]string:
		var array struct{ Items []string }
		if toml.Unmarshal([]byte("Items = "+text), &array) != nil {
			array.Items = []string{text}
		}
		*field = array.Items
	}
	return k.check()
}

func (k Key) check() error {
	if k.field.IsZero() && strings.HasPrefix(k.Name, modelsPrefix) {
		return nil // it comes from [llm]
	}
	if choices := k.Choices(); len(choices) > 0 && !slices.Contains(choices, k.field.String()) {
		return fmt.Errorf("%s is one of %s, not %q", k.Name, strings.Join(choices, ", "), k.field.String())
	}
	items, isList := k.Value().([]string)
	texts := items
	if !isList {
		texts = []string{k.field.String()}
	}
	for _, text := range texts {
		if err := checkForm(k.tag.Get("form"), text); err != nil {
			return fmt.Errorf("%s %w", k.Name, err)
		}
	}
	if text := k.tag.Get("most"); text != "" {
		if most, _ := strconv.ParseInt(text, 10, 64); k.field.Int() > most {
			return fmt.Errorf("%s can be at most %d", k.Name, most)
		}
	}
	if k.field.CanInt() && k.field.Int() < 0 {
		return fmt.Errorf("%s cannot be negative", k.Name)
	}
	if k.tag.Get("positive") != "" && k.field.Int() == 0 {
		return fmt.Errorf("%s must be at least 1", k.Name)
	}
	for i, item := range items {
		if item == "" {
			return fmt.Errorf("%s: item %d is empty, and would match everything", k.Name, i+1)
		}
		if k.tag.Get("regexp") == "" {
			continue
		}
		if _, err := regexp.Compile(item); err != nil {
			// The pattern itself stays out of the message: it may spell out a secret.
			reason, _, _ := strings.Cut(err.Error(), ": `")
			return fmt.Errorf("%s: item %d: %s", k.Name, i+1, reason)
		}
	}
	return nil
}
