package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"nacre/internal/recall"
	"nacre/internal/source/histfile"
	"nacre/internal/timeline"
	"nacre/internal/visible"
)

// hitStyle is how search prints.
type hitStyle struct {
	json, commandOnly, print0 bool
	format                    string
}

func (s *hitStyle) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&s.json, "json", false, "Print one JSON object a line.")
	cmd.Flags().BoolVar(&s.commandOnly, "cmd-only", false, "Print only the commands.")
	cmd.Flags().BoolVar(&s.print0, "print0", false, "End each hit with a NUL instead of a newline; alone, it implies --cmd-only.")
	cmd.Flags().StringVar(&s.format, "format", "", "Print a `TEMPLATE` such as '{time}\\t{exit}\\t{command}'; it takes the JSON fields, time and duration.")
	cmd.MarkFlagsMutuallyExclusive("json", "cmd-only", "format")
	cmd.MarkFlagsMutuallyExclusive("json", "print0")
}

func (s *hitStyle) forPeople() bool { return *s == hitStyle{} }

func (s *hitStyle) printer() (func(*bufio.Writer, recall.Hit) error, error) {
	switch {
	case s.json:
		return func(out *bufio.Writer, hit recall.Hit) error { return printJSON(out, toHitJSON(hit)) }, nil
	case s.forPeople():
		paint := painter()
		return func(out *bufio.Writer, hit recall.Hit) error {
			printHit(out, hit, paint)
			return nil
		}, nil
	}
	return templatePrinter(cmp.Or(s.format, "{command}"), s.print0)
}

type hitJSON struct {
	histfile.RunJSON
	Match    string             `json:"match"`
	Runs     int                `json:"runs"`
	Failures int                `json:"failures"`
	Output   bool               `json:"has_output"`
	Before   []histfile.RunJSON `json:"before,omitempty"`
	After    []histfile.RunJSON `json:"after,omitempty"`
	Cursor   string             `json:"cursor,omitempty"`
}

func toHitJSON(hit recall.Hit) hitJSON {
	before, after := converted(hit.Around.Before, histfile.ToJSON), converted(hit.Around.After, histfile.ToJSON)
	return hitJSON{histfile.ToJSON(hit.Run), hit.Match(), hit.Runs, hit.Failures, hit.Output == timeline.Kept, before, after, hit.Cursor}
}

func templateFields(hit recall.Hit) map[string]string {
	number := func(value timeline.Optional) string {
		if !value.Known {
			return ""
		}
		return strconv.FormatInt(value.Value, 10)
	}
	fields := map[string]string{
		"id": hit.ID.String(), "command": hit.Command, "exit": number(hit.Exit), "duration_ms": number(hit.Duration),
		"cwd": hit.Dir, "directory": hit.Dir, "host": hit.Host, "session": hit.Session, "shell": hit.Shell, "author": hit.Author,
		"intent": hit.Intent, "project": hit.Project, "branch": hit.Branch, "commit": hit.Commit,
		"match": hit.Match(), "runs": strconv.Itoa(hit.Runs), "failures": strconv.Itoa(hit.Failures),
		"start": "", "time": "", "duration": "",
	}
	if hit.Start.Known {
		fields["start"], fields["time"] = *histfile.ToJSON(hit.Run).Start, visible.Time(hit.Started())
	}
	if hit.Timed() {
		fields["duration"] = visible.Duration(hit.Duration.Value)
	}
	return fields
}

// templatePrinter gives a script the recorded bytes themselves, but never a terminal.
func templatePrinter(template string, print0 bool) (func(*bufio.Writer, recall.Hit) error, error) {
	template = strings.NewReplacer(`\\`, `\`, `\t`, "\t", `\n`, "\n").Replace(template)
	placeholder := regexp.MustCompile(`\{\w+\}`)
	known := templateFields(recall.Hit{})
	for _, name := range placeholder.FindAllString(template, -1) {
		if _, ok := known[strings.Trim(name, "{}")]; !ok {
			return nil, usagef("--format has no field %s; the fields are %s", name, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
	}
	end, onTerminal := "\n", isTerminal(os.Stdout)
	if print0 {
		end = "\x00"
	}
	return func(out *bufio.Writer, hit recall.Hit) error {
		fields := templateFields(hit)
		line := placeholder.ReplaceAllStringFunc(template, func(name string) string { return fields[strings.Trim(name, "{}")] })
		if onTerminal {
			line = visible.Text(line)
		}
		_, err := out.WriteString(strings.ReplaceAll(line, "\x00", visible.Text("\x00")) + end)
		return err
	}, nil
}

// printHit writes a line of facts, and under it the command.
func printHit(out *bufio.Writer, hit recall.Hit, paint func(style, text string) string) {
	neighbours := func(runs []timeline.Run) {
		for _, run := range runs {
			fmt.Fprintf(out, "  %s\n%s\n", facts(run, paint), paint(dim, indented(run.Command)))
		}
	}
	neighbours(hit.Around.Before)
	line := facts(hit.Run, paint)
	if hit.Runs > 1 {
		line += paint(dim, "  "+visible.Count(hit.Runs, "run"))
		if hit.Failures > 0 {
			line += paint(dim, fmt.Sprintf(", %d failed", hit.Failures))
		}
	}
	if hit.Match() != "exact" {
		line += paint(dim, "  ("+hit.Match()+")")
	}
	fmt.Fprintf(out, "%s\n%s\n", line, paint(bold, indented(hit.Command)))
	if neighbours(hit.Around.After); len(hit.Around.Before)+len(hit.Around.After) > 0 {
		fmt.Fprintln(out)
	}
}

func facts(run timeline.Run, paint func(style, text string) string) string {
	line := paint(dim, run.ID.String())
	add := func(known bool, style, text string) {
		if known {
			line += "  " + paint(style, text)
		}
	}
	add(run.Start.Known, dim, visible.Time(run.Started()))
	add(run.Failed(), red, fmt.Sprintf("exit %d", run.Exit.Value))
	add(run.Exit == timeline.Some(0), dim, "exit 0")
	add(run.Timed(), dim, visible.Duration(run.Duration.Value))
	add(run.Dir != "", dim, visible.Path(run.Dir))
	add(run.Agent, dim, "by "+visible.Line(run.Author))
	add(run.Thread != 0, dim, fmt.Sprintf("thread %s #%d", run.Thread, run.Message))
	add(run.Output == timeline.Kept, dim, "has output")
	return line
}
