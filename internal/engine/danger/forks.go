package danger

import "slices"

var (
	function    = pattern(`([\w:.-]+)\s*\(\s*\)\s*[{(]|\bfunction\s+([\w:.-]+)`)
	twoAtOnce   = pattern(`([\w:.$%-]+)\s*[|&]\s*([\w:.$%-]+)`)
	endlessJobs = pattern(`\bwhile\s+(true|:)\s*;\s*do\s[^;&]*&\s*done\b`)
)

// isForkBomb finds a function or script that starts itself twice at once, and a loop that starts jobs for ever.
func isForkBomb(text string) bool {
	own := map[string]bool{"$0": true, "%0": true}
	for _, found := range function().FindAllStringSubmatch(text, -1) {
		own[found[1]+found[2]] = true
	}
	return endlessJobs().MatchString(text) || slices.ContainsFunc(twoAtOnce().FindAllStringSubmatch(text, -1), func(pair []string) bool {
		return pair[1] == pair[2] && own[pair[1]]
	})
}
