package project

import (
	"path"
	"slices"
	"strings"
)

// ignoreRule is one line of a .gitignore file.
type ignoreRule struct {
	dir             string   // of that file, with a slash at its end, or empty at the top
	parts           []string // of the pattern
	anchored        bool
	dirOnly, negate bool
}

type ignores []ignoreRule

func parseIgnores(dir, text string) (rules ignores) {
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		if line = strings.TrimRight(line, " \r\n"); line == "" || line[0] == '#' {
			continue
		}
		rule := ignoreRule{dir: dir}
		line, rule.negate = strings.CutPrefix(line, "!")
		line, rule.dirOnly = strings.CutSuffix(line, "/")
		rule.anchored = strings.Contains(line, "/")
		rule.parts = strings.Split(strings.ReplaceAll(strings.TrimPrefix(line, "/"), "[!", "[^"), "/")
		rules = append(rules, rule)
	}
	return rules
}

// ignore lets the last rule that fits decide.
func (rules ignores) ignore(name string, isDir bool) bool {
	base := path.Base(name)
	for _, rule := range slices.Backward(rules) {
		switch {
		case rule.dirOnly && !isDir:
		case !rule.anchored && fits(rule.parts[0], base), rule.anchored && fitsPath(rule.parts, name[len(rule.dir):]):
			return !rule.negate
		}
	}
	return false
}

func fits(pattern, name string) bool {
	for i, j := len(pattern)-1, len(name)-1; i >= 0 && pattern[i] != '*' && pattern[i] != '?' && pattern[i] != ']' && pattern[i] != '\\'; i, j = i-1, j-1 {
		if j < 0 || pattern[i] != name[j] {
			return false // most rules end in letters, and Match is slow to fail
		}
	}
	matched, _ := path.Match(pattern, name) // a broken pattern matches nothing
	return matched
}

// fitsPath lets ** stand for any number of directories. On a mismatch it goes back only to the last one.
func fitsPath(parts []string, name string) bool {
	var afterStars []string
	retry := ""
	for name != "" {
		first, rest, _ := strings.Cut(name, "/")
		switch {
		case len(parts) == 1 && parts[0] == "**":
			return true
		case len(parts) > 0 && parts[0] == "**":
			parts, afterStars, retry = parts[1:], parts[1:], rest
		case len(parts) > 0 && fits(parts[0], first):
			parts, name = parts[1:], rest
		case retry == "":
			return false
		default:
			parts, name = afterStars, retry
			_, retry, _ = strings.Cut(retry, "/")
		}
	}
	return len(parts) == 0
}
