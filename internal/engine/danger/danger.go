// Package danger rates what a shell command could destroy.
//
// [Rate] judges the parsed command, so it sees through sudo, xargs, sh -c and the like, and
// is not misled by words in a commit message. It cannot see into scripts, aliases or
// variables: Low means that nothing was recognised, not that the command is safe.
package danger

import (
	"slices"
	"strings"

	"nacre/internal/cmdline"
)

// Level orders commands by the harm that they can do.
type Level int

// The levels.
const (
	Low Level = iota
	Medium
	High
)

var levelNames = [...]string{"low", "medium", "high"}

func (l Level) String() string { return levelNames[l] }

// Rating is a level with its cause.
type Rating struct {
	Level Level
	// Reason completes "this command ...". It is empty for Low, and never quotes the command.
	Reason string
}

// Rate gives the worst rating of anything that command runs.
func Rate(command string) Rating { return rate(command, 0) }

// maxNesting bounds how deep scripts within scripts are followed.
const maxNesting = 3

func rate(text string, nesting int) Rating {
	var worst Rating
	raise := func(r Rating) {
		if r.Level > worst.Level {
			worst = r
		}
	}
	if isForkBomb(text) {
		raise(Rating{High, "starts processes without end"})
	}
	stages := pipelines(cmdline.Parse(text))
	if runsSavedDownload(stages) {
		raise(fromTheNetwork)
	}
	for _, stage := range stages {
		raise(rateRedirects(stage.command))
		for _, c := range stage.calls {
			if !c.onlyLooks() {
				raise(rateByRules(c))
			}
			raise(rateCode(c, stage))
			if runsDownload(c, stage) {
				raise(fromTheNetwork)
			}
			if nesting < maxNesting {
				for _, script := range c.scripts(stage.input) {
					raise(rate(script, nesting+1))
				}
			}
		}
	}
	return worst
}

// onlyLooks reports whether a flag turns the call into help or a rehearsal.
func (c call) onlyLooks() bool {
	return slices.Equal(c.args, []string{"--version"}) || slices.ContainsFunc(c.options(), func(arg string) bool {
		return slices.Contains([]string{
			"--help", "--dry-run", "--dryrun", "-dry-run", "--dry-run=client", "--dry-run=server", "--dry-run=true", "--no-act", "--preview-only", "--what-if", "-whatif",
		}, strings.ToLower(arg))
	})
}
