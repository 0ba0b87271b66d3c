// Package privacy decides which commands are never kept: those that match an
// ignore rule, and those run during a pause. It also knows those whose output is not.
package privacy

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"nacre/internal/config"
	"nacre/internal/timeline"
)

// Policy is the user's ignore rules and pauses, as they stood when it was loaded.
type Policy struct {
	patterns []*regexp.Regexp
	dirs     []string
	pauses   []pause
}

// Load reads the policy. It opens no database.
func Load(dirs config.Dirs, settings config.History) (*Policy, error) {
	policy := &Policy{}
	for _, pattern := range settings.Ignore {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return nil, err
		}
		policy.patterns = append(policy.patterns, compiled)
	}
	for _, dir := range settings.IgnoreDirs {
		dir = filepath.Clean(config.ExpandHome(strings.TrimSuffix(dir, "/**")))
		policy.dirs = append(policy.dirs, dir)
		if physical, err := filepath.EvalSymlinks(dir); err == nil && physical != dir {
			policy.dirs = append(policy.dirs, physical)
		}
	}
	var err error
	policy.pauses, err = readPauses(dirs)
	return policy, err
}

// Hides reports whether a command must leave only a tombstone.
func (p *Policy) Hides(command, dir string, start timeline.Optional) bool {
	return p.PausedAt(start) || p.Ignores(command, dir)
}

// Ignores applies the ignore rules alone.
func (p *Policy) Ignores(command, dir string) bool {
	return p.IgnoresDir(dir) || namesWhatToHide(command) ||
		slices.ContainsFunc(p.patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(command) })
}

// IgnoresDir matches an absolute rule against dir and its ancestors, and a
// relative one against their last components.
func (p *Policy) IgnoresDir(dir string) bool {
	if dir == "" {
		return false
	}
	for _, rule := range p.dirs {
		for ancestor := filepath.Clean(dir); ; ancestor = filepath.Dir(ancestor) {
			subject := ancestor
			if !filepath.IsAbs(rule) {
				const separator = string(filepath.Separator)
				parts := strings.Split(ancestor, separator)
				subject = filepath.Join(parts[max(0, len(parts)-1-strings.Count(rule, separator)):]...)
			}
			if matched, _ := filepath.Match(rule, subject); matched || subject == rule {
				return true
			}
			if ancestor == filepath.Dir(ancestor) {
				break
			}
		}
	}
	return false
}

// namesWhatToHide finds our own commands whose arguments spell out the very text
// that the user wants gone, such as nacre forget --query hunter2.
func namesWhatToHide(command string) bool {
	_, rest, found := strings.Cut(command, "nacre ")
	if !found {
		_, rest, found = strings.Cut(command, "nacre.exe")
	}
	if !found {
		return false
	}
	words := strings.Fields(rest)
	has := func(word string) bool { return slices.Contains(words, word) }
	return has("forget") || has("scrub") && has("add") || has("set") && (has("history.ignore") || has("scrub.patterns"))
}
