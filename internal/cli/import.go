package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"nacre/internal/ingest"
	"nacre/internal/recall"
	"nacre/internal/source/histfile"
	"nacre/internal/store"
	"nacre/internal/timeline"
	"nacre/internal/visible"
)

func (a *app) importCommand() *cobra.Command {
	var format string
	var follow bool
	cmd := &cobra.Command{
		Use:   "import [FILE...]",
		Short: "Read history files, or the databases of Atuin, nushell and terminal-history-mcp",
		Long: `Read history files and databases; - is standard input. With no file, read all that
are in the usual places, as every search does by itself. Importing again adds only what is new.`,
		Example: "  nacre import --format zsh old-laptop/.zsh_history\n  ssh server nacre export | nacre import -",
		RunE: func(_ *cobra.Command, paths []string) error {
			if _, err := histfile.FormatNamed(format); format != "" && err != nil {
				return usageError{err}
			}
			if len(paths) == 0 && format != "" && isPiped(os.Stdin) {
				paths = []string{histfile.Stdin}
			}
			return a.withIngester(func(ingester *ingest.Ingester) error { return importFiles(ingester, paths, format, follow) })
		},
	}
	cmd.Flags().StringVar(&format, "format", "", "One of "+strings.Join(histfile.FormatNames(), ", ")+". By default the file's content and name decide.")
	cmd.Flags().BoolVar(&follow, "follow", false, "Keep reading these files as they grow.")
	completeFlag(cmd, "format", histfile.FormatNames())
	return cmd
}

func isPiped(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && (info.Mode()&os.ModeNamedPipe != 0 || info.Mode().IsRegular())
}

// importFiles reads the named files, or else the usual ones. One bad file does not stop the rest.
func importFiles(ingester *ingest.Ingester, paths []string, format string, follow bool) error {
	var files []histfile.Found
	for _, path := range paths {
		files = append(files, histfile.Found{Path: path, Format: format})
	}
	if len(paths) == 0 {
		followed, err := ingester.Followed()
		if err != nil {
			return err
		}
		for _, file := range followed {
			if stamp, _ := histfile.Stamp(file.Path); stamp != "" && (format == "" || format == file.Format) {
				files = append(files, histfile.Found{Path: file.Path, Format: file.Format})
			}
		}
		if follow = true; len(files) == 0 {
			say("no history was found in the usual places; to read one from elsewhere, run: nacre import FILE")
		}
	}
	var failures []error
	for _, file := range files {
		report, err := ingester.Import(file.Path, file.Format, follow && file.Path != histfile.Stdin)
		if err != nil {
			return err
		}
		if report.Err != nil {
			failures = append(failures, fmt.Errorf("cannot import %s: %w", visible.Path(file.Path), report.Err))
			continue
		}
		clearProgress()
		fmt.Println(describeImport(report))
		for _, skip := range report.Skipped {
			say("%s: skipped %d: %s", visible.Path(report.Path), skip.Count, describeSkip(skip))
		}
		if report.Tally == (store.Tally{}) && slices.ContainsFunc(report.Skipped, func(skip histfile.Skip) bool { return skip.Line > 0 }) {
			failures = append(failures, fmt.Errorf("no entry of %s could be read as %s; check --format", visible.Path(file.Path), report.Format))
		}
	}
	return errors.Join(append(failures, ingester.Tidy())...)
}

func describeImport(report ingest.FileReport) string {
	line := fmt.Sprintf("%s (%s): %s", visible.Path(report.Path), report.Format, visible.Count(report.Added, "new run"))
	if report.Known > 0 {
		line += fmt.Sprintf(", %d already known", report.Known)
	}
	if report.Hidden > 0 {
		line += fmt.Sprintf(", %d forgotten or ignored", report.Hidden)
	}
	return line
}

func describeSkip(skip histfile.Skip) string {
	if skip.Line == 0 {
		return skip.Reason
	}
	return fmt.Sprintf("%s (first at line %d)", skip.Reason, skip.Line)
}

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Print every run as a line of JSON, oldest first",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return a.withMemory(func(memory *recall.Memory) error {
				return printing(func(out *bufio.Writer) error {
					notes, err := memory.Export(func(run timeline.Run) error { return printJSON(out, histfile.ToJSON(run)) })
					sayNotes(notes)
					return err
				})
			})
		},
	}
	cmd.Flags().Bool("json", true, "Accepted, as by every list; there is no other form.")
	return cmd
}
