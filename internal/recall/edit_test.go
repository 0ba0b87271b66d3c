package recall

import (
	"strings"
	"testing"
)

func TestAnEditIsShownAsTheLinesThatChanged(t *testing.T) {
	for arguments, want := range map[string]string{
		"file_path: a\nold_string: keep\nx = 1\nnew_string: keep\nx = 2\nreplace_all: false": "- x = 1|+ x = 2",
		"path: a\noldText: a: 1\nnewText: a: 2\npath: /srv":                                  "- a: 1|+ a: 2|+ path: /srv",
		"content: 1\n2\n3\n4\n5\nfilePath: a":                                                "+ 1|+ 2|+ 3|+ …",
		"*** Begin Patch\n*** Update File: a\n@@\n keep\n-old\n+new\n*** End Patch":          "- old|+ new",
		"file_path: a": "",
	} {
		if got := strings.Join(editedLines(arguments), "|"); got != want {
			t.Errorf("%q gives %q, want %q", arguments, got, want)
		}
	}
}
