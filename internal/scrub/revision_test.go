package scrub

import (
	"crypto/sha256"
	"fmt"
	"go/scanner"
	gotoken "go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/betterleaks/betterleaks/config"
)

// Stored text is scrubbed again when the revision changes, so it must follow
// everything that decides a result. Comments and layout do not count.
func TestRevision(t *testing.T) {
	digest := sha256.New()
	fmt.Fprint(digest, config.DefaultConfig, programTable)
	for _, pattern := range []string{"*.go", "../cmdline/*.go", "../wordlist/*.go"} {
		files, _ := filepath.Glob(pattern)
		for _, file := range files {
			if strings.HasSuffix(file, "_test.go") || file == "join.go" { // joining decides no result
				continue
			}
			source, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			var s scanner.Scanner
			s.Init(gotoken.NewFileSet().AddFile(file, -1, len(source)), source, nil, 0)
			for _, kind, text := s.Scan(); kind != gotoken.EOF; _, kind, text = s.Scan() {
				if text != `"`+revision+`"` {
					fmt.Fprintln(digest, kind, text)
				}
			}
		}
	}
	if want := fmt.Sprintf("%.8x", digest.Sum(nil)); revision != want {
		t.Errorf("the rules changed; in scrub.go, set revision to %q", want)
	}
}

func TestLibraryIsReadAsItsAuthorsReadIt(t *testing.T) {
	library, err := config.Default()
	if err != nil {
		t.Fatal(err)
	}
	rules := readLibrary()
	if len(rules) != len(library.Rules) {
		t.Fatalf("read %d rules of %d", len(rules), len(library.Rules))
	}
	for _, got := range rules {
		want := library.Rules[got.id]
		if got.partial != (want.SkipReport || want.Path != nil) {
			t.Errorf("%s: partial is %v", got.id, got.partial)
		}
		if !got.partial && (got.pattern != want.Regex.String() || got.group != want.SecretGroup || !slices.Equal(got.keywords, want.Keywords)) {
			t.Errorf("%s: read %q, %d, %q", got.id, got.pattern, got.group, got.keywords)
		}
	}
	for _, k := range indexOfRules().keywords {
		if k.rule.regexp().NumSubexp() < k.rule.group || !anyMask.MatchString(maskPrefix+k.rule.kind()+"]") {
			t.Errorf("%s: no such group, or no valid mask", k.rule.id)
		}
	}
}
