package failure

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func read(output string) *Error { return Read(Excerpt(output)) }

// Each file in testdata has what a real tool printed: first, for the same fault in
// another project, and perhaps for another fault of its kind.
func TestRecordedErrorsMatchOnlyTheirOwnRepeats(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txt")
	outputs := map[string][]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		outputs[path] = regexp.MustCompile(`(?m)^-- \w+ --\r?\n`).Split(string(data), -1)[1:]
	}
	if len(outputs) == 0 {
		t.Fatal("no recordings")
	}
	var chatter strings.Builder
	for i := range 200 {
		fmt.Fprintf(&chatter, "step %d of the build\nsrc/%c.c:1:1: warning: cannot inline\n", i, 'a'+i%26)
	}
	for name, asked := range outputs {
		for other, seen := range outputs {
			first := read(seen[0])
			for i, output := range asked {
				if got, want := read(output).Likeness(first) > 0, name == other && i < 2; got != want {
					t.Errorf("output %d of %s matches %s: %v", i, name, other, got)
				}
			}
		}
		if again := read(asked[1]); read(again.Lines()[0]).Likeness(read(asked[0])) == 0 {
			t.Errorf("the headline of %s alone does not match", name)
		} else if again.Certain() && again.Likeness(read(chatter.String()+asked[0])) == 0 {
			t.Errorf("%s is lost in a long output", name)
		}
	}
}

func TestWhatVariesAndWhatMatters(t *testing.T) {
	for want, pairs := range map[bool][][2]string{
		true: {
			{"zsh: command not found: jq", "bash: line 1: jq: command not found"},
			{"[10:01:02] web-1  | Error: job 4711 died after 1m2.5s", "2026-01-31T09:00:00.123Z Error: job 8 died after 300ms"},
			{"open /tmp/tmp.Xk3jfU9a: permission denied", "open /var/folders/x/T/tmp.a81hfKsq: permission denied"},
			{"error: cannot lock /tmp/build-a8Xk2p.lock", "error: cannot lock /tmp/build-Qm3zzP.lock"},
			{"fatal: bad object 3f2a9c1", "fatal: bad object 9be01d4c77"},
			{"panic: nil dereference at 0xc000012345", "panic: nil dereference at 0xc0000fffff"},
			{"npm ERR! Missing script: \"x\"", "npm error Missing script: \"x\""},
			{`src\a.ts(3,1): error TS2304: Cannot find name 'x'.`, "b.ts:9:2 - error TS2304: Cannot find name 'x'."},
			{"NameError: name 'a' is not defined. Did you mean: 'b'?", "NameError: name 'a' is not defined"},
			{"[␛[1;31mERROR␛[m] no POM here", "[\x1b[31mERROR\x1b[m] no POM here"},
			{"building shop\nSet API_URL first", "building site\nSet API_URL first"},
			{"fatal: unable to auto-detect email address (got 'a@one.(none)')", "fatal: unable to auto-detect email address (got 'b@two.(none)')"},
			{"EADDRINUSE", "Error: listen EADDRINUSE: address already in use :::3000"},
			{"I keep getting Cannot find module 'express' on start", "Error: Cannot find module 'express'"},
			{"--- FAIL: TestA (0s)\n    a_test.go:3: dial tcp: connection refused", "--- FAIL: TestB (0s)\n    b_test.go:9: dial tcp: connection refused"},
		},
		false: {
			{"No module named 'yaml'", "No module named 'ruamel.yaml'"},
			{"No module named 'psycopg'", "No module named 'psycopg2'"},
			{"Set API_URL first\nbye", "Set DB_URL first\nbye"},
			{"undefined: mod_1234", "undefined: mod_5678"},
			{"error: The requested URL returned error: 404", "error: The requested URL returned error: 403"},
			{"dial tcp db.internal:5432: no route", "dial tcp cache.internal:5432: no route"},
			{"a.c:1:1: error: expected ';' before 'x'", "a.c:1:1: error: expected ')' before 'x'"},
			{"cat: /tmp/a/config1.yaml: No such file", "cat: /tmp/a/config2.yaml: No such file"},
			{"make: *** [Makefile:2: all] Error 1", "a.c:1:1: error: bad\nmake: *** [Makefile:2: all] Error 1"},
			{"Error: cannot reach alpha\nError: the deployment gave up", "Error: cannot reach beta\nError: the deployment gave up"},
		},
	} {
		for _, pair := range pairs {
			if read(pair[0]).Likeness(read(pair[1])) > 0 != want {
				t.Errorf("%q is not like=%v %q", pair[0], want, pair[1])
			}
		}
	}
}

func FuzzAnErrorIsLikeItself(f *testing.F) {
	f.Add("a.c:1:1: error: ‘x’ in '/tmp/a-0x1' `b'\n  ^^\n[ERROR] 12:00:00 | ^ é")
	f.Fuzz(func(t *testing.T, output string) {
		if e := read(output); len(e.Searches()) > 0 && e.Likeness(e) == 0 {
			t.Errorf("%q is not like itself", output)
		} else if e.Unnamed(0); e.Differences(e) != nil {
			t.Errorf("%q differs from itself", output)
		}
	})
}

func TestTheHeadlineIsTheCauseAndNotTheAdviceOrTheFarewell(t *testing.T) {
	for want, output := range map[string]string{
		"gzip: stdin: not in gzip format":                "\n%s\ntar: Child returned status 1\ntar: Error is not recoverable: exiting now\n",
		"tar: a: Cannot open: File exists":               "%s\ntar: Exiting with failure status due to previous errors\n",
		"fatal: unable to auto-detect email address (x)": "Author identity unknown\n\n*** Please tell me who you are.\n\nRun\n\n  git config --global user.name \"Your Name\"\n\n%s\n",
	} {
		if got := read(fmt.Sprintf(output, want)).Lines(); got[0] != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyANameThatDoesNotMatterIsLeftOut(t *testing.T) {
	for _, c := range []struct {
		output string
		exit   int64
		name   string
	}{
		{"bash: ./a.sh: Permission denied", 0, "./a.sh"},
		{"zsh: permission denied: bin/go", 126, "bin/go"},
		{"bash: ./a: cannot execute: required file not found", 127, "./a"},
		{"error[E0596]: cannot borrow `v` as mutable, as it is not declared as mutable", 101, "v"},
		{"./a.go:3:2: declared and not used: n", 1, ""},
		{"error[E0382]: borrow of moved value: `a`", 101, ""},
		{"bash: ./out.txt: Permission denied", 1, ""},
		{"cat: ./a.sh: Permission denied", 0, ""},
		{"bash: jq: command not found", 127, ""},
		{"error[E0425]: cannot find value `v` in this scope", 101, ""},
		{"NameError: name 'os' is not defined", 1, ""},
	} {
		if _, name := read(c.output).Unnamed(c.exit); name != c.name {
			t.Errorf("%q loses the name %q, want %q", c.output, name, c.name)
		}
	}
}

func TestAPortNamesAServiceOnlyToThoseWhoConnect(t *testing.T) {
	for format, want := range map[string]string{
		"curl: (7) Failed to connect to 127.0.0.1 port %d after 0 ms": "8123",
		"Error: connect ECONNREFUSED ::1:%d":                          "8123",
		"dial tcp db:%d: connect: connection refused":                 "8123",
		"Error: connect ECONNREFUSED 127.0.0.1:4%d":                   "",
		"listen tcp :%d: bind: address already in use":                "",
	} {
		ours, theirs := read(fmt.Sprintf(format, 9200)), read(fmt.Sprintf(format, 8123))
		if got := ours.OtherService(theirs); got != want || len(ours.Differences(theirs)) != 1 || ours.OtherService(ours) != "" {
			t.Errorf("%s: other service %q, differences %q", format, got, ours.Differences(theirs))
		}
	}
}
