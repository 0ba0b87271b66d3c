package histfile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"nacre/internal/testkit"
)

func write(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// summary writes each entry as its command, with @second if it has a time.
func summary(history *History) (entries []string) {
	for _, part := range history.Parts {
		for _, entry := range part.Entries {
			if entry.Start.Known {
				entry.Command += fmt.Sprint("@", entry.Start.Value/1000-1700000000)
			}
			entries = append(entries, entry.Command)
		}
	}
	return entries
}

const t1, t2 = "1700000001", "1700000002"

var textCases = []struct {
	name, format, content string
	want                  []string
}{
	{"extended and plain", "zsh", "pwd\n\\: > x\n\\ls\n: " + t1 + ":3;make\n: :0;old\n: not a header\n", []string{"pwd", ": > x", `\ls`, "make@1", "old", ": not a header"}},
	{"continued", "zsh", ": " + t1 + ":0;a \\\\\nb\\\n\\\n: " + t2 + ":0;c\n", []string{"a \\\nb\n\n: " + t2 + ":0;c@1"}},
	{"final backslash", "zsh", "a\\ \nb\\  \nc  \n", []string{`a\`, `b\ `, "c  "}},
	{"metafied or not", "zsh", "e \xe6\x83\xb7\xa5\ne \xe3\x83\x86\ne \xe9\n", []string{"e 日", "e テ", "e \uFFFD"}},
	{"crash in a continuation", "zsh", ": " + t1 + ":0;a\\\n\x00\x00: " + t2 + ":0;b", []string{`a\@1`, "b@2"}},
	{"saved twice by a subshell", "zsh", strings.Repeat(": "+t1+":0;a\n: "+t2+":0;(exit 3)\n", 2), []string{"a@1", "(exit 3)@2"}},
	{"plain", "bash", "ls\n#42 issue\n\nls\n hidden\na\\\nb\n", []string{"ls", "#42 issue", "ls", `a\`, "b"}},
	{"saved twice by history -w", "bash", "a\nb\nhistory -w\nb\nhistory -w\nexit\n", []string{"a", "b", "history -w", "exit"}},
	{"hidden here-document", "bash", " cat <<E\nbody\nE\necho don't\nls\n", []string{"echo don't", "ls"}},
	{"really zsh", "bash", ": " + t1 + ":0;a\nb\n", []string{"a@1", "b"}},
	{"stamped", "bash", "#" + t1 + "\ncat <<E\n\n#!x\nE\n\n#" + t1 + "\n#" + t2 + "\nls\n", []string{"cat <<E\n\n#!x\nE@1", "ls@2"}},
	{"trimmed", "bash", "a\n#" + t1 + "\nb\nc\n", []string{"a", "b@1", "c"}},
	{"crash", "bash", "#" + t1 + "\na\n\x00\x00b\n#" + t2 + "\nc\x00d", []string{"a@1", "b", "c@2", "d"}},
	{"escapes", "fish", "- cmd: - cmd: a\\nb\\\\n\\t\n  when: " + t1 + "\n  paths:\n    - x\n- cmd: c: #d\n", []string{"a\nb\\n\\t@1", "c: #d"}},
	{"newlines", "nu", "a<\\n>b\nc\\n\n", []string{"a\nb", `c\n`}},
	{"backticks", "pwsh", "a`\nb``\nc\nd\\\n", []string{"a\nb`\nc", `d\`}},
	{"through jq", "jsonl", "{\n  \"command\": \"a\"\n}\n{\n  \"command\": \"b\"\n}\n", []string{"a", "b"}},
	{"an array, loosely typed", "jsonl", `[{"command":"a","exit":2.0},` + "\n" + `{"command":"b","exit":"1",` + "\n" + `"start":"2023-11-14 23:13:22+0100"}]` + "\n", []string{"a", "b@2"}},
	{"only command", "jsonl", `{"command":"a"}` + "\nnonsense\n" + `{"command":"b","start":"2023-11-14T23:13:22+01:00","more":1}` + "\n", []string{"a", "b@2"}},
}

func TestTextFormats(t *testing.T) {
	for _, c := range textCases {
		saved := map[string]string{"clean": c.content, "BOM": "\uFEFF" + c.content, "no last newline": strings.TrimSuffix(c.content, "\n")}
		if !strings.Contains(c.content, "\x00") {
			saved["CRLF"] = strings.ReplaceAll(c.content, "\n", "\r\n")
			saved["CR"] = strings.ReplaceAll(c.content, "\n", "\r")
		}
		if utf8.ValidString(c.content) {
			wide := []byte{0xff, 0xfe}
			for _, unit := range utf16.Encode([]rune(c.content)) {
				wide = append(wide, byte(unit), byte(unit>>8))
			}
			saved["UTF-16"] = string(wide)
		}
		for way, content := range saved {
			history, err := Read(write(t, "h", content), c.format)
			if err != nil {
				t.Errorf("%s, %s, %s: %v", c.format, c.name, way, err)
			} else if got := summary(history); !slices.Equal(got, c.want) {
				t.Errorf("%s, %s, %s:\n got %q\nwant %q", c.format, c.name, way, got, c.want)
			}
		}
	}
}

func TestSkippedEntriesAreCountedByReason(t *testing.T) {
	huge := strings.Repeat("x", MaxCommandBytes)
	lines := []string{`{"command":" a"}`, `{`, `{"exit":1}`, `{"command":"a","exit":"no"}`, `{"command":"a","start":"soon"}`, `[]`,
		`{"command":"` + huge + `"}`, `{"command":"` + huge + `x"}`}
	history, err := Read(write(t, "h", strings.Join(lines, "\n")), "jsonl")
	if err != nil {
		t.Fatal(err)
	}
	want := []Skip{{"led by a space", 1, 0}, {"not a JSON object on one line", 2, 2}, {"no command", 1, 3}, {"exit has the wrong type", 1, 4},
		{"start is not an RFC 3339 time such as 2026-01-31T09:00:00Z", 1, 5}, {"longer than 4 MB", 1, 0}}
	if history.Len() != 1 || !slices.Equal(history.Skipped, want) {
		t.Errorf("%d entries, skipped %v", history.Len(), history.Skipped)
	}
}

func TestFilesThatAreNoHistory(t *testing.T) {
	noise := make([]byte, 4000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, _ = zipper.Write([]byte("ls\n"))
	_ = zipper.Close()
	sparse := write(t, "big", "ls\n")
	if err := os.Truncate(sparse, 10<<30); err != nil {
		t.Fatal(err)
	}
	home := &testkit.Home{T: t, Dir: t.TempDir()}
	for path, want := range map[string]string{
		write(t, "noise", string(noise)): "binary", write(t, "h.gz", packed.String()): "compressed", sparse: "limit",
		t.TempDir(): "directory", home.SQL("other.db", "CREATE TABLE history (x)"): "not Atuin's",
	} {
		if _, err := Read(path, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
	history, err := Read(write(t, "h", strings.Repeat("\x00", 1<<20)+"ls\n"), "")
	if err != nil || !slices.Equal(summary(history), []string{"ls"}) {
		t.Errorf("NULs alone made the file binary: %v", err)
	}
}

func TestAtuinRows(t *testing.T) {
	home := &testkit.Home{T: t, Dir: t.TempDir()}
	const at = 1700000001_000_000_000
	path := home.SQL("h.db", testkit.AtuinTable+
		testkit.AtuinRow(at, "person", "/a", 0)+testkit.AtuinRow(at, "agent", "/a", 2)+testkit.AtuinRow(at, "deleted", "/a", 0)+
		testkit.AtuinRow(at, "dated copy", "unknown", -1)+testkit.AtuinRow(at+123, "undated copy", "unknown", -1)+
		`UPDATE history SET author = 'pi', hostname = iif(command = 'person', 'box:pi', hostname), deleted_at = iif(command = 'deleted', 1, NULL)`)
	history, err := Read(path, "")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := summary(history), []string{"person@1", "agent@1", "dated copy@1", "undated copy"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if recorded := history.Parts[0].Entries; recorded[0].Agent || !recorded[1].Agent || recorded[1].Exit.Value != 2 || recorded[1].Host != "box" {
		t.Errorf("got %+v and %+v", recorded[0].Extra, recorded[1].Extra)
	}
	if beside, _ := filepath.Glob(path + "-*"); beside != nil {
		t.Errorf("reading left %v", beside)
	}
}

func FuzzTextFormats(f *testing.F) {
	for _, c := range textCases {
		f.Add(c.content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, format := range Formats() {
			if format.parse == nil {
				continue
			}
			var history History
			format.parse(newLines(content, content, 0), &history)
			for _, part := range history.Parts {
				previous := int64(-1)
				for _, entry := range part.Entries {
					if !utf8.ValidString(entry.Command) || entry.Command[0] == ' ' || format.Shell != "" && entry.Offset <= previous {
						t.Errorf("%s gave %q at %d", format.Name, entry.Command, entry.Offset)
					}
					previous = entry.Offset
				}
			}
		}
	})
}
