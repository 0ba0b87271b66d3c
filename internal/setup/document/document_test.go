package document

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

var (
	entryPath = []string{"s", "nacre"}
	entry     = Table{{"command", "/bin/nacre"}, {"args", []string{"mcp"}}}
)

const (
	jsonEntry = `{"command": "/bin/nacre", "args": ["mcp"]}`
	tomlEntry = "[s.nacre]\ncommand = \"/bin/nacre\"\nargs = [\"mcp\"]\n"
	yamlEntry = "  nacre:\n    command: \"/bin/nacre\"\n    args: [\"mcp\"]\n"
	yamlFlow  = `nacre: {command: "/bin/nacre", args: ["mcp"]}`
)

// additions are files before and after the entry is added; after may be left out.
var additions = []struct {
	format        Format
	before, after string
}{
	{JSON, "", "{\n  \"s\": {\n    \"nacre\": {\n      \"command\": \"/bin/nacre\",\n      \"args\": [\"mcp\"]\n    }\n  }\n}\n"},
	{JSON, "{\n\t\"s\": {}\n}\n", "{\n\t\"s\": {\n\t\t\"nacre\": {\n\t\t\t\"command\": \"/bin/nacre\",\n\t\t\t\"args\": [\"mcp\"]\n\t\t}\n\t}\n}\n"},
	{JSON, `{"n":1e999,"s":{"a":1}}`, `{"n":1e999,"s":{"a":1, "nacre": ` + jsonEntry + `}}`},
	{JSON, `{"s":null}`, `{"s":{"nacre": ` + jsonEntry + `}}`},
	{JSON, `{"s":{"a":1},"s":{"b":"\ud800"}}`, `{"s":{"a":1},"s":{"b":"\ud800", "nacre": ` + jsonEntry + `}}`},
	{JSONC, "{\"s\": {\n \"a\": 1 // one\n}}\n", "{\"s\": {\n \"a\": 1, // one\n \"nacre\": {\n   \"command\": \"/bin/nacre\",\n   \"args\": [\"mcp\"]\n }\n}}\n"},
	{JSONC, "{\"s\": {\n \"a\": 1,\n}}\n", "{\"s\": {\n \"a\": 1,\n \"nacre\": {\n   \"command\": \"/bin/nacre\",\n   \"args\": [\"mcp\"]\n },\n}}\n"},
	{JSONC, "// only a comment\n", ""},
	{JSONC, "{ }\n", ""},
	{JSONC, "{\n  \"s\": {\n    // \"old\": {},\n  }\n}\n// end\n", ""},
	{JSONC, "{\n  \"a\": \"//\" /* , */\n  , \"s\": { /* } */ }\n}\n", ""},
	{TOML, "", tomlEntry},
	{TOML, "# mine\na = nan\n\n[s.other] # kept\nb = 1\n# c = 2\n", "# mine\na = nan\n\n[s.other] # kept\nb = 1\n# c = 2\n\n" + tomlEntry},
	{TOML, "a = '''\n[s.nacre]\n'''\n", "a = '''\n[s.nacre]\n'''\n\n" + tomlEntry},
	{TOML, "s = { a = 1 } # inline\n", "s = { a = 1, nacre = { command = \"/bin/nacre\", args = [\"mcp\"] } } # inline\n"},
	{TOML, "s = {}\n", ""},
	{TOML, "s = {\n  a = 1, # one\n}\n", ""},
	{TOML, "s.a.b = 1\n[[list]]\nat = 1979-05-27T07:32:00+02:00\n\n", ""},
	{TOML, "[ \"s\" ]\n", ""},
	{YAML, "", "s:\n" + yamlEntry},
	{YAML, "s:\n  a:\n  - x # one\n\n# next\nb: 1\n", "s:\n  a:\n  - x # one\n" + yamlEntry + "\n# next\nb: 1\n"},
	{YAML, "s: # none yet\n  # a: 1\nb: .nan\n", "s: # none yet\n  # a: 1\n" + yamlEntry + "b: .nan\n"},
	{YAML, "s: ~ # none\n", "s: # none\n" + yamlEntry},
	{YAML, "s: {} # none\n", "s: {" + yamlFlow + "} # none\n"},
	{YAML, "{é: 1, s: {a: 'it''s }', b: [\"\\\"]\"]}}\n", "{é: 1, s: {a: 'it''s }', b: [\"\\\"]\"], " + yamlFlow + "}}\n"},
	{YAML, "a:\n    b: 1\n", "a:\n    b: 1\ns:\n    nacre:\n        command: \"/bin/nacre\"\n        args: [\"mcp\"]\n"},
	{YAML, "%YAML 1.1\n---\na: &x {b: 1}\nc: *x\n1: 2001-01-01\n...\n", ""},
	{YAML, "---\n# nothing\n", ""},
	{YAML, "s:\n  a: |+\n    # text\n\n\nb: |\n  more\n", ""},
	{YAML, "a: |\n  s:\n    nacre: 1\n", ""},
	{YAML, "s:\n  a: [\n    1,\n  ]\nb: \"x\u2028y\"\n", ""},
}

func parse(t testing.TB, format Format, text string) *Document {
	t.Helper()
	d, err := Parse(format, []byte(text))
	if err != nil {
		t.Fatalf("%s %q: %v", format, text, err)
	}
	return d
}

// roundTrip adds a value, withdraws it from the saved file, and gives that file.
func roundTrip(t testing.TB, format Format, before string, path []string, value any) (string, error) {
	t.Helper()
	d := parse(t, format, before)
	origin, err := d.Add(path, value)
	if err != nil {
		return "", err
	}
	after := string(d.Bytes())
	if d = parse(t, format, after); !d.Holds(path, value) {
		t.Fatalf("%s %q lacks the value: %q", format, before, after)
	}
	if err := d.Withdraw(path, origin); err != nil || string(d.Bytes()) != before {
		t.Fatalf("%s %q\nbecame %q\nand then %q, %v", format, before, after, d.Bytes(), err)
	}
	return after, nil
}

func TestAddAndWithdraw(t *testing.T) {
	savings := map[string]func(string) string{
		"as is":           func(text string) string { return text },
		"CRLF":            func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"BOM":             func(text string) string { return "\ufeff" + text },
		"no last newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
		"UTF-16": func(text string) string {
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String("\ufeff" + text)
			return text
		},
	}
	for _, c := range additions {
		for name, save := range savings {
			got, err := roundTrip(t, c.format, save(c.before), entryPath, entry)
			if exact := c.after != "" && (name == "as is" || strings.Contains(c.before, "\n")); err != nil || exact && got != save(c.after) {
				t.Errorf("%s, %s %q:\ngot  %q, %v\nwant %q", name, c.format, c.before, got, err, save(c.after))
			}
		}
	}
}

func TestOriginHoldsNoneOfTheUsersText(t *testing.T) {
	for _, c := range additions {
		origin, err := parse(t, c.format, c.before).Add(entryPath, entry)
		if err != nil || strings.Trim(origin.Was+origin.Left, "{}~nul"+whitespace) != "" {
			t.Errorf("%s %q: %+v, %v", c.format, c.before, origin, err)
		}
	}
}

func TestSetReplacesOnlyTheValue(t *testing.T) {
	for _, c := range []struct {
		format        Format
		before, after string
	}{
		{JSONC, `{"s": {"k" : /* a */ [1] /* b */}}`, `{"s": {"k" : /* a */ "new" /* b */}}`},
		{TOML, "[s]\n  k  =  [\n 1,\n] # why\n", "[s]\n  k  =  \"new\" # why\n"},
		{TOML, "s = { k = true, z = 1 }\n", "s = { k = \"new\", z = 1 }\n"},
		{TOML, "[s]\n  a = 1 # one\n\n[t]\n", "[s]\n  a = 1 # one\n  k = \"new\"\n\n[t]\n"},
		{TOML, "s.a = 1\nz = 2\n", "s.a = 1\ns.k = \"new\"\nz = 2\n"},
		{TOML, "[s.k]\na = 1\n", "[s]\nk = \"new\"\n"},
		{YAML, "s:\n  k: it's [old # why\n", "s:\n  k: \"new\" # why\n"},
		{YAML, "s:\n  k:\n  - a\n  - b\n  # about z\n  z: 1\n", "s:\n  k: \"new\"\n  # about z\n  z: 1\n"},
		{YAML, "s:\n  k: >\n    long\n  z: 1\n", "s:\n  k: \"new\"\n  z: 1\n"},
		{YAML, "s: {k: [a, b], z: 1}\n", "s: {k: \"new\", z: 1}\n"},
	} {
		d := parse(t, c.format, c.before)
		if err := d.Set([]string{"s", "k"}, "new"); err != nil || string(d.Bytes()) != c.after {
			t.Errorf("%s %q: got %q, %v", c.format, c.before, d.Bytes(), err)
		}
	}
}

func TestRemoveKeepsNeighboursAndComments(t *testing.T) {
	for _, c := range []struct {
		format        Format
		before, after string
	}{
		{JSON, `{"s": {"nacre": 1, "z": 2}}`, `{"s": {"z": 2}}`},
		{JSON, `{"s": {"nacre": 1, "nacre": 2}, "z": 3}`, `{"z": 3}`},
		{JSONC, "{\"s\": { // one\n\"nacre\": 1, \"z\": 2}}", "{\"s\": { // one\n \"z\": 2}}"},
		{JSONC, "{\"s\": {\n  // \"a\": 1,\n  \"nacre\": 1\n}}", "{\"s\": {\n  // \"a\": 1,\n}}"},
		{TOML, "a = 1\n\n[s.nacre]\nb = 1\n# mine\n[z]\n\n[s.nacre.env]\nC = 'd'\n", "a = 1\n# mine\n[z]\n"},
		{TOML, "s = { nacre.a = 1, z = 2, nacre.b = { c = 3 } }\n", "s = { z = 2 }\n"},
		{YAML, "s:\n  nacre:\n    a: 1\n  # about z\n  z: 2\n", "s:\n  # about z\n  z: 2\n"},
	} {
		d := parse(t, c.format, c.before)
		if err := d.Remove(entryPath, 0); err != nil || string(d.Bytes()) != c.after {
			t.Errorf("%s %q: got %q, %v", c.format, c.before, d.Bytes(), err)
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for _, c := range []struct {
		format Format
		text   string
		line   int
	}{
		{JSON, "{\n// no\n}", 2},
		{JSON, "{\n\"a\": 1,\n}\n", 3},
		{JSONC, "{\n\"a\": 1\n\"b\": 2}", 3},
		{JSONC, "{\n\"a\": hunter2\n}", 2},
		{JSONC, "{\n\"a\": 1\n", 2},
		{JSONC, "[]", 1},
		{TOML, "a = 1\nb = hunter2\n", 2},
		{TOML, "[a]\n\n[a]\n", 3},
		{YAML, "a: 1\nb: c: hunter2\n", 2},
		{YAML, "a: 1\nb: 2\na: 3\n", 3},
		{YAML, "a: 1\nb:\n  c: 1\n  d: 2\n e: 3\nf: 1\n", 5},
		{YAML, "a: 1\nb: 2\n- c\nd: 1\n", 3},
		{YAML, "a: 1\nb: *none\nc: 1\n", 2},
		{YAML, "a: 1\nb: !!int hunter2\n", 2},
	} {
		_, err := Parse(c.format, []byte(c.text))
		if fault, ok := errors.AsType[*SyntaxError](err); !ok || fault.Line != c.line || strings.Contains(fault.Reason, "hunter2") {
			t.Errorf("%s %q: got %v, want line %d", c.format, c.text, err, c.line)
		}
	}
}

func TestANoBreakSpaceIsNamed(t *testing.T) {
	if _, err := Parse(TOML, []byte("a =\u00a01\n")); err == nil || !strings.Contains(err.Error(), "no-break space") {
		t.Errorf("got %v", err)
	}
}

func TestUnsafeChangesAreRefused(t *testing.T) {
	for _, text := range []string{"s: [a]\n", "s: text\n", "s: &shared\n  a: 1\nother: *shared\n", "a: &x {b: 1}\ns: *x\n"} {
		d := parse(t, YAML, text)
		if err := d.Set(entryPath, entry); err == nil || string(d.Bytes()) != text {
			t.Errorf("%q became %q, %v", text, d.Bytes(), err)
		}
	}
}

// TestRandomEdits holds a document to a plain map through a run of changes.
func TestRandomEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(items ...string) string { return items[random.IntN(len(items))] }
	for round := range 600 {
		c := additions[round%len(additions)]
		d := parse(t, c.format, c.before)
		for range 8 {
			text := pick("", `C:\new "x"`, `it's \d`, "a\nb\x7f\u0085", "é😀 # }", "null")
			value := []any{text, true, 7, []string{text, "b"}, Table{{"k", text}, {"t", Table{{"u", 1}}}}}[random.IntN(5)]
			path := []string{"s", pick("p", "q.r", "no"), pick("k", "t", "é 1")}[:2+random.IntN(2)]
			before := string(d.Bytes())
			parent, _ := d.Get(path[:len(path)-1]...)
			if _, isTable := parent.(map[string]any); parent != nil && !isTable {
				continue
			}
			_, found := d.Get(path...)
			var err error
			if !found {
				_, err = roundTrip(t, c.format, before, path, value)
			}
			remove := found && random.IntN(2) == 0
			if remove {
				err = d.Remove(path, random.IntN(3))
			} else {
				err = errors.Join(err, d.Set(path, value))
			}
			if saved := parse(t, c.format, string(d.Bytes())); err != nil || saved.Holds(path, value) == remove {
				t.Fatalf("%s %q\n%q = %v, remove %v: %q, %v", c.format, before, path, value, remove, d.Bytes(), err)
			}
		}
	}
}

func FuzzJSON(f *testing.F) { fuzz(f, JSON, JSONC) }
func FuzzTOML(f *testing.F) { fuzz(f, TOML) }
func FuzzYAML(f *testing.F) { fuzz(f, YAML) }

// fuzz lets an edit be refused, but not crash, lose a value or resist being undone.
func fuzz(f *testing.F, formats ...Format) {
	for _, c := range additions {
		if c.format == formats[0] || c.format == formats[len(formats)-1] {
			f.Add(c.before)
			f.Add(c.after)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range formats {
			d, err := Parse(format, []byte(text))
			if err != nil {
				continue
			}
			if _, found := d.Get(entryPath...); !found {
				_, _ = roundTrip(t, format, text, entryPath, entry)
			}
			others := fmt.Sprint(without(d.root, entryPath[:1]))
			_ = d.Set([]string{"s", "nacre", "args"}, []string{"x"})
			_ = d.Remove(entryPath, 0)
			if got := fmt.Sprint(without(parse(t, format, string(d.Bytes())).root, entryPath[:1])); got != others {
				t.Fatalf("%q: the other values went from %s to %s", text, others, got)
			}
		}
	})
}
