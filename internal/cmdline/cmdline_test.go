package cmdline

import (
	"slices"
	"strings"
	"testing"
)

func texts(words []Word) []string {
	var out []string
	for _, w := range words {
		out = append(out, w.Text)
	}
	return out
}

func TestWords(t *testing.T) {
	for text, want := range map[string][]string{
		`a 'b c' "d \"e\"" f\ g`:       {"a", "b c", `d "e"`, "f g"},
		`a 'it'\''s' $'x\'y' ""`:       {"a", "it's", "x'y", ""},
		"a \\\n  b \\\r\n c":           {"a", "b", "c"},
		"a `\n  b":                     {"a", "b"},
		`a "$(b "c d")" ${e:-f g}`:     {"a", `$(b "c d")`, "${e:-f g}"},
		`a 2>&1 >out b <in # c`:        {"a", "b"},
		`set x (cat y)`:                {"set", "x", "(cat y)"},
		`type C:\Users\me .\notes.txt`: {"type", `C:\Users\me`, `.\notes.txt`},
		`a 'cut short`:                 {"a", "cut short"},
		`a #1`:                         {"a", "#1"},
	} {
		if got := texts(Parse(text)[0].Words); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestPrograms(t *testing.T) {
	for text, want := range map[string]string{
		`a; b && c || d | e & f`:                  "a b c d e f",
		`X=1 sudo -u root env -i Y=2 /bin/rm -r`:  "rm",
		`sudo -Eu root nice -n 5 timeout 3 dd`:    "dd",
		`find . | xargs -I {} -n1 rm {}`:          "find rm",
		`sudo -i`:                                 "sudo",
		`env`:                                     "env",
		`bash -lc 'a | b'`:                        "bash a b",
		`ssh -p 22 host cat x`:                    "cat",
		`ssh host "sudo sh -c \"a; b\""`:          "ssh sh a b",
		`docker exec web sh -c 'printenv'`:        "docker printenv",
		"ssh host <<EOF\na\nEOF\nb":               "ssh b a",
		"cat <<-EOF\n\ta\n\tEOF\nb":               "cat b",
		"echo $(a `b`) <(c)":                      "echo a b c",
		`if a; then (b); else c; fi`:              "a then b c fi",
		`eval "a; b"`:                             "eval a b",
		`C:\Tools\PWSH.exe -Command "Get-Secret"`: "pwsh get-secret",
		`tcsh -c a`:                               "tcsh a",
		`bash -norc -c -o pipefail -- 'a b'`:      "bash a",
		`su --command=a; su -c'b c'`:              "su su a b",
		`env -S'a b'`:                             "env a",
		`watch -c a; nice --adjustment 5 b`:       "a b",
		`sudo -HEuroot a`:                         "a",
		"echo $((1<<2))\na":                       "echo  a",
		"(( x = 1 << n ))\na":                     "x a",
		"ls #it's\na":                             "ls a",
		"echo ${x:-`a`}":                          "echo a",
		"cat <<E\n$(a) \\$(b) `c`\nE":             "cat a c",
		"cat <<'E'\n$(a)\nE":                      "cat",
		`echo 'rm -rf /'`:                         "echo",
	} {
		var got []string
		for _, c := range Parse(text) {
			got = append(got, c.Program())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestPipesAndRedirects(t *testing.T) {
	c := Parse("(a; b) | c >>log <<EOF; d || e\nbody\nEOF")
	if c[0].Pipe != c[2] || c[1].Pipe != c[2] || c[2].Pipe != nil || c[3].Pipe != nil {
		t.Error("only a and b should write to a pipe, to c")
	}
	var got []string
	for _, r := range c[2].Redirects {
		got = append(got, r.Op, r.Target.Text)
	}
	if want := []string{">>", "log", "<<", "body\n"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLocateThroughScripts(t *testing.T) {
	text := `ssh host "sh -c \"run a'b c'\""`
	commands := Parse(text)
	w := commands[len(commands)-1].Words[1]
	var got []string
	for _, r := range w.Locate(0, len(w.Text)) {
		got = append(got, text[r.Start:r.End])
	}
	if want := []string{"a", "b c"}; !slices.Equal(got, want) || !w.QuoteAt(1) || w.QuoteAt(2) {
		t.Errorf("got %q, want %q with a quote between", got, want)
	}
}

// Every byte of every word can be found where it was written.
func FuzzLocate(f *testing.F) {
	for _, seed := range []string{`a "b\"$(c 'd')" \e`, "ssh h 'sh -c \"a `b`\"' <<E\nx\nE", `((a)|{ b; }) 2>&1 ${c(`, "\\", `a)b <`, "su -c'a \\b' <<E\n$(c 'd')"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, c := range Parse(text) {
			for _, w := range c.Words {
				for i := range len(w.Text) {
					if r := w.Locate(i, i+1); len(r) == 0 || text[r[len(r)-1].End-1] != w.Text[i] {
						t.Fatalf("byte %d of %q is not at %v", i, w.Text, r)
					}
				}
			}
		}
	})
}
