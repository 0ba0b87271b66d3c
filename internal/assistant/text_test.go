package assistant

import (
	"slices"
	"strings"
	"testing"
)

func commandsIn(text string) []string {
	return (&Document{pieces: pieces(strings.ReplaceAll(text, "'", "`"))}).Commands()
}

// In these texts, ' stands for a backtick.
func TestFindingSubstitutions(t *testing.T) {
	for text, want := range map[string][]string{
		"a !'b' and !'' c'd '' e": {"b", "c`d"},
		"!'a\nb'":                 {"a b"},
		"'''!\na\n\nb\n'''\n~~~~ ! \nc\n~~~\n~~~~":    {"a\n\nb", "c\n~~~"},
		"- item\n\n    '''!\n    a\n      b\n    '''": {"a\n  b"},
		"> '''!\n> a\n> '''\n1. '''!\n   b\n   '''":   {"a", "b"},
		"a stray '\n\n!'a'\n- '\n- !'b'":              {"a", "b"},
		"- item\n    - !'a'":                          {"a"},
		"'''\n!'a'\n'''\n'''sh\n!'b'\n'''":            nil,
		"''''\n'''!\na\n'''\n''''":                    nil,
		"text\n\n    !'a'\n\t!'b'":                    nil,
		"\\!'a' ! 'b' '' !'c' '' !\\'d'":              nil,
		"<!--\n\n!'a'\n-->\nx <!-- !'b' -->":          nil,
		"'''!\n\n'''\n'''!sh\na\n'''\n'''!\nunclosed": nil,
	} {
		if got := commandsIn(text); !slices.Equal(got, want) {
			t.Errorf("%q runs %q, want %q", text, got, want)
		}
	}
}

func FuzzMarkdown(f *testing.F) {
	f.Add("a !`b`\n- ```!\n  c\n  ```\n<!-- !`d` -->\n\n    e\\")
	f.Add("!``\n> ~~~!\n> $ ls $ARGUMENTS '!\n> ~~~")
	f.Fuzz(func(t *testing.T, text string) {
		var whole strings.Builder
		for _, b := range blocks(text) {
			whole.WriteString(b.source)
		}
		if found := pieces(text); whole.String() != text || len(found) == 1 && found[0].text != text {
			t.Errorf("the blocks add up to %q, and the pieces are %v", whole.String(), found)
		}
		if s := suggestionIn(text, true); s != nil && (s.Command == "" || s.Confidence != "low") {
			t.Errorf("it suggests %+v", s)
		}
		if !strings.Contains(text, placeholder) && withArgumentsAsText(text) != text {
			t.Error("a command with no placeholder was changed")
		}
	})
}

func TestFindingACommandInProse(t *testing.T) {
	for text, want := range map[string]string{
		"Try:\n'''bash\ngo env \\\n  GOOS\n'''\nor\n'''\ngo list\n'''": "go env \\\n  GOOS",
		"'''console\n$ go env \\\n  GOOS\nlinux\n'''":                  "go env \\\n  GOOS",
		"Run 'go vet ./...' in 'the folder'.":                          "go vet ./...",
		"go vet ./...":                                                 "go vet ./...",
		"'go'":                                                         "go",
		`<tool_call>{"name": "suggest_command", "arguments": {"command": "a"}}`: "a",
		"go to the folder.":            "",
		"The 'go' program is missing.": "",
		"'''python\nprint(1)\n'''":     "",
		"'''sh\nrm -rf /tmp":           "", // cut short
	} {
		got := ""
		if s := suggestionIn(strings.ReplaceAll(text, "'", "`"), true); s != nil {
			got = s.Command
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestHistoryExpansionIsNoticed(t *testing.T) {
	for command, want := range map[string]bool{
		`sudo !!`: true, `echo "it's !$"`: true, `^a^b`: true, "# it's\necho !x": true,
		`find . ! -name x`: false, `[ a != b ]`: false, `awk '!seen[$0]++'`: false, `echo \!x`: false, `grep ^a`: false,
	} {
		if expandsHistory(command) != want {
			t.Errorf("%q: want %v", command, want)
		}
	}
}

func FuzzSkill(f *testing.F) {
	f.Add("---\nname: A b\ndescription: >\n  c\n  d\n---\n# e\n\nf !`g`")
	f.Add("---\n---")
	f.Fuzz(func(t *testing.T, text string) {
		if s := newSkill(&Document{Path: "skills/a/SKILL.md", text: text}); s.Name == "" || strings.ContainsAny(s.Name+s.Description, "\r\n") {
			t.Errorf("got %q: %q", s.Name, s.Description)
		}
	})
}
