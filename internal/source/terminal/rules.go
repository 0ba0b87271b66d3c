package terminal

import (
	"os"
	"slices"
	"strings"
	"time"

	"nacre/internal/cmdline"
	"nacre/internal/config"
	"nacre/internal/privacy"
	"nacre/internal/scrub"
	"nacre/internal/store/capture"
	"nacre/internal/timeline"
)

// Rules are the settings that decide what is kept, as they stood when loaded.
type Rules struct {
	Output   config.Output
	Threads  config.Threads
	Scrubber *scrub.Scrubber
	Policy   *privacy.Policy
}

// LoadRules reads the settings and the pauses. It gives rules with its error only if the pauses are at fault.
func LoadRules(dirs config.Dirs) (*Rules, error) {
	settings, err := config.Load(dirs)
	if err != nil {
		return nil, err
	}
	rules := &Rules{Output: settings.Output, Threads: settings.Threads}
	if rules.Scrubber, err = scrub.New(scrub.Rules{Patterns: settings.Scrub.Patterns, Exceptions: settings.Scrub.Exceptions}); err != nil {
		return nil, err
	}
	rules.Policy, err = privacy.Load(dirs, settings.History)
	return rules, err
}

// Hides reports whether nothing may be kept or shown of a command.
func (r *Rules) Hides(command, dir string, start time.Time) bool {
	return strings.HasPrefix(command, " ") || runsNothing(command) || r.Policy.Hides(command, dir, timeline.Some(start.UnixMilli()))
}

// runsNothing is true of text that is all comments and blank lines.
func runsNothing(command string) bool {
	for line := range strings.Lines(command) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return false
		}
	}
	return command != ""
}

// Dir gives a pane's directory as it may be stored: empty if it is an ignored one.
func (r *Rules) Dir(dir string) scrub.Text {
	if r.Policy.IgnoresDir(dir) {
		dir = ""
	}
	return r.Scrubber.Name(dir)
}

// Withholds gives the reason, if any, to keep a command but not its output.
func Withholds(command string) capture.Reason {
	reason := capture.WithheldFrom(command)
	if reason != capture.PrintsSecret && privacy.OpensShell(command) {
		return capture.OpensShell
	}
	return reason
}

func resumesJob(command string) bool {
	return slices.ContainsFunc(cmdline.Parse(command), func(c *cmdline.Command) bool {
		return c.Program() == "fg" || c.Program() == "bg" || strings.HasPrefix(c.Program(), "%")
	})
}

// adopt takes on settings that the shell has been given since the recorder started.
func adopt(variables []string) {
	for _, variable := range variables {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "NACRE_") {
			_ = os.Setenv(name, value) // fails only for a NUL, which no shell variable holds
		}
	}
}

// Words writes a program's arguments as a command line.
func Words(args []string) string {
	quoted := slices.Clone(args)
	for i, arg := range args {
		if arg == "" || strings.ContainsFunc(arg, func(char rune) bool {
			return char < 0x80 && !strings.ContainsRune(lower+upper+digits+"-_./:=@%+,", char)
		}) {
			quoted[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
