package config

import (
	"fmt"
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

// Keys lists the settings in the order of their declaration.
func (c *Config) Keys() []Key {
	var keys []Key
	for section, fields := range reflect.ValueOf(c).Elem().Fields() {
		for field, value := range fields.Fields() {
			keys = append(keys, Key{section.Tag.Get("toml") + "." + field.Tag.Get("toml"), field.Tag, value})
		}
	}
	return keys
}

// Key finds a setting by name; the error suggests the nearest one.
func (c *Config) Key(name string) (Key, error) {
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

// Variable is the environment variable that overrides the setting.
func (k Key) Variable() string {
	return "NACRE_" + strings.ToUpper(strings.ReplaceAll(k.Name, ".", "_"))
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
	if choices := k.tag.Get("choices"); choices != "" && !slices.Contains(strings.Split(choices, ","), k.field.String()) {
		return fmt.Errorf("%s is one of %s, not %q", k.Name, strings.ReplaceAll(choices, ",", ", "), k.field.String())
	}
	if err := checkForm(k.tag.Get("form"), k.field.String()); err != nil {
		return fmt.Errorf("%s %w", k.Name, err)
	}
	if k.field.CanInt() && k.field.Int() < 0 {
		return fmt.Errorf("%s cannot be negative", k.Name)
	}
	if k.tag.Get("positive") != "" && k.field.Int() == 0 {
		return fmt.Errorf("%s must be at least 1", k.Name)
	}
	items, _ := k.Value().([]string)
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
