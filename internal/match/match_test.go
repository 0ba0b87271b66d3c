package match

import (
	"slices"
	"strings"
	"testing"
)

func TestQueries(t *testing.T) {
	for _, c := range []struct{ query, matches, misses string }{
		{"compose docker", "docker compose up", "docker ps"},
		{"readme", "cat README.md", "cat read me"},
		{"README", "cat README.md", "cat readme.md"},
		{"über", "cd Über", "cd uber"},
		{"^git", "git st", "cd git"},
		{"st$", "git st ", "git stash"},
		{"^ls$", "ls", "ls ls"},
		{"'^a", "grep ^a", "a"},
		{"git !push", "git pull", "git push"},
		{"!^git", "cd git", "git st"},
		{`r/port \d+$/ nc`, "nc PORT 80", "nc port 80 x"},
		{`r/[A-Z]{3}/`, "echo ABC", "echo abc"},
		{`!r/\S+\.go/`, "vim a.c", "vim a.go"},
		{"100%", "echo 100%", "echo 1000"},
		{"a_b", "a_b", "axb"},
		{`"a`, `echo "a b"`, "echo a"},
		{"--force -f", "push --force -f", "push force"},
		{"[ a != b ]", "[ a != b ]", "[ a = b ]"},
		{"sudo !!", "sudo !!", "sudo ls"},
		{"$$", "echo $$", "echo $"},
		{"! ^ $ ' * ( \\", "! ^ $ ' * ( \\", "ls"},
		{"r/golang", "open r/golang", "golang"},
	} {
		query, err := Parse(c.query)
		if err != nil {
			t.Fatalf("%q: %v", c.query, err)
		}
		_, matches := query.Literal(c.matches)
		if _, misses := query.Literal(c.misses); !matches || misses {
			t.Errorf("%q: matches %q: %v; matches %q: %v", c.query, c.matches, matches, c.misses, misses)
		}
	}
}

func TestErrors(t *testing.T) {
	for query, want := range map[string]string{"r/a(/": "missing closing", strings.Repeat("a", MaxQueryBytes+1): "limit"} {
		if _, err := Parse(query); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", query, err, want)
		}
	}
}

func TestFuzzyMatching(t *testing.T) {
	for query, want := range map[string]bool{"dkr cmps": true, "dcup": true, "'dkr": false, "dkr !up": false, "rkd": false, "Dkr": false} {
		parsed, _ := Parse(query)
		if got := parsed.MayBeFuzzy("docker compose up"); got != want {
			t.Errorf("%q: got %v", query, got)
		}
	}
	parsed, _ := Parse("gco 本")
	if got := parsed.Positions("git checkout 日本"); !slices.Equal(got, []int{0, 4, 9, 14}) {
		t.Errorf("got %v", got)
	}
}

// FuzzQuery holds what ranking relies on: no match is worth more than Best.
func FuzzQuery(f *testing.F) {
	f.Add("^git 'st !x r/a+b/", "git st aab")
	f.Add("İ ü$", "İ Ü")
	f.Fuzz(func(t *testing.T, text, command string) {
		query, err := Parse(text)
		if err != nil {
			return
		}
		query.Positions(command)
		if query.MayBeFuzzy(command) {
			query.Fuzzy(command)
		}
		if points, ok := query.Literal(command); ok && points > query.Best(len(command))+0.001 && len(strings.ToLower(command)) == len(command) {
			t.Errorf("%q in %q is worth %v", text, command, points)
		}
	})
}
