package cli

import (
	"bufio"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"nacre/internal/recall"
	"nacre/internal/tools"
	"nacre/internal/visible"
)

func (a *app) statsCommand() *cobra.Command {
	var filter recall.Filter
	var asJSON bool
	var limit uint16
	cmd := &cobra.Command{
		Use: "stats", Short: "Chart your top, failing and slow commands, and when you work", Args: cobra.NoArgs,
		Example: "  nacre stats --scope workspace --since 30d",
		RunE: func(*cobra.Command, []string) error {
			return a.withMemory(func(memory *recall.Memory) error {
				stats, notes, err := memory.Stats(filter, int(limit))
				if err != nil {
					return err
				}
				defer sayNotes(notes)
				return printing(func(out *bufio.Writer) error {
					if asJSON {
						return printJSON(out, stats)
					}
					printStats(out, stats)
					return nil
				})
			})
		},
	}
	addFlags(cmd, tools.FilterParams(&filter))
	cmd.Flags().Uint16Var(&limit, "limit", 8, "Rows in each chart.")
	cmd.Flags().BoolVar(&asJSON, "json", false, "Print one JSON object.")
	return cmd
}

// chart draws on a terminal of some width.
type chart struct {
	*bufio.Writer
	width int
	paint func(style, text string) string
}

func printStats(out *bufio.Writer, stats recall.Stats) {
	c := chart{out, 100, painter()}
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 {
		c.width = width
	}
	fmt.Fprintf(out, "%s of %s", visible.Count(stats.Runs, "run"), visible.Count(stats.Commands, "command"))
	if stats.Exited > 0 {
		fmt.Fprintf(out, "; %.1f%% of the %d with a known status failed", 100*float64(stats.Failures)/float64(stats.Exited), stats.Exited)
	}
	fmt.Fprintln(out)
	runs := func(u recall.Usage) (int64, string) { return int64(u.Runs), fmt.Sprint(u.Runs) }
	c.bars("Top commands", stats.Top, runs)
	c.bars("Top programs", stats.Programs, runs)
	c.bars("Most failed", stats.Failing, func(u recall.Usage) (int64, string) {
		return int64(u.Failures), fmt.Sprintf("%d of %d (%d%%)", u.Failures, u.Exited, 100*u.Failures/u.Exited)
	})
	c.bars("Slowest, by median", stats.Slow, func(u recall.Usage) (int64, string) { return u.TypicalMS, visible.Duration(u.TypicalMS) })
	if len(stats.ByDay) > 0 {
		c.activity(stats)
	}
}

func (c chart) bars(title string, rows []recall.Usage, measure func(recall.Usage) (int64, string)) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(c, "\n%s\n", c.paint(bold, title))
	labelWidth, barWidth := 0, c.width/5
	for _, row := range rows {
		_, label := measure(row)
		labelWidth = max(labelWidth, len(label))
	}
	largest, _ := measure(rows[0])
	for _, row := range rows {
		value, label := measure(row)
		bar := strings.Repeat("■", max(1, int(float64(barWidth)*float64(value)/float64(largest))))
		name := ansi.Truncate(visible.Line(visible.Cut(row.Name, 4*c.width)), max(c.width-labelWidth-barWidth-6, 10), "…")
		fmt.Fprintf(c, "  %*s %s  %s\n", labelWidth, label, c.paint(cyan, fmt.Sprintf("%-*s", barWidth, bar)), name)
	}
}

func (c chart) activity(stats recall.Stats) {
	fmt.Fprintf(c, "\n%s\n", c.paint(bold, "Runs by hour"))
	c.columns(stats.ByHour[:], 2, fmt.Sprintf("%-12d%-12d%-12d%-10d%d", 0, 6, 12, 18, 23))
	last, _ := time.Parse(time.DateOnly, slices.Max(slices.Collect(maps.Keys(stats.ByDay))))
	days := make([]int, min(max(c.width-4, 24), 60))
	first := last.AddDate(0, 0, 1-len(days))
	for i := range days {
		days[i] = stats.ByDay[first.AddDate(0, 0, i).Format(time.DateOnly)]
	}
	fmt.Fprintf(c, "\n%s\n", c.paint(bold, fmt.Sprintf("Runs by day, up to %d", slices.Max(days))))
	c.columns(days, 1, fmt.Sprintf("%s%*s", first.Format(time.DateOnly), len(days)-len(time.DateOnly), last.Format(time.DateOnly)))
}

// columns draws counts upright, in eighths of a cell.
func (c chart) columns(counts []int, cellsEach int, axis string) {
	const rows = 3
	blocks, largest := []rune(" ▁▂▃▄▅▆▇█"), slices.Max(counts)
	for row := rows - 1; row >= 0; row-- {
		var line strings.Builder
		for _, count := range counts {
			eighths := (count*rows*8 + largest - 1) / largest
			line.WriteString(strings.Repeat(string(blocks[min(max(eighths-8*row, 0), 8)]), cellsEach))
		}
		fmt.Fprintf(c, "  %s\n", c.paint(cyan, strings.TrimRight(line.String(), " ")))
	}
	fmt.Fprintf(c, "  %s\n", c.paint(dim, axis))
}
