package tools

import (
	"fmt"
	"strings"

	"nacre/internal/recall"
)

// ComparisonBytes is the most that a [Layout.Comparison] takes.
const ComparisonBytes = 1400

// Comparison says what differs between a failure and its last pass, if there was one.
func (l Layout) Comparison(page recall.OutputPage) string {
	c := page.Comparison
	if c == nil {
		return ""
	}
	return l.fit(ComparisonBytes, func(r *report) {
		r.line("")
		if r.title("Last passed here: %s", r.Facts(c.Pass)); c.Pass.Command != page.Command {
			r.quote(c.Pass.Command)
		}
		then, now := "", ""
		for _, detail := range [][3]string{
			{"commit", shortHash(c.Pass.Commit), shortHash(page.Commit)}, {"branch", c.Pass.Branch, page.Branch},
			{"host", c.Pass.Host, page.Host}, {"shell", c.Pass.Shell, page.Shell},
		} {
			if detail[1] != detail[2] && detail[1] != "" && detail[2] != "" {
				then, now = then+field(detail[0], detail[1]), now+field(detail[0], detail[2])
			}
		}
		if then != "" {
			r.line("Then:%s. Now:%s.", then, now)
		}
		if c.Pass.Session != page.Session && c.Pass.Session != "" && page.Session != "" {
			r.line("It ran in another session, whose environment may have differed.")
		}
		if len(c.NewLines) > 0 {
			r.line("New since that run: %s of this output.", rangeList(c.NewLines))
		} else if c.BothOutput && page.Total > 0 {
			r.line("That run printed the same lines, though numbers in them may differ.")
		}
		if r.modified(c.Modified); len(c.Files) == 0 && c.Empty() {
			r.line("No command, commit or edit is on record in between.")
		}
		r.interval(c.Interval, page.Dir)
	})
}

func rangeList(ranges []recall.Range) string {
	const most = 8
	var parts []string
	for _, r := range ranges[:min(most, len(ranges))] {
		if r.Count() == 1 {
			parts = append(parts, fmt.Sprint(r.First))
		} else {
			parts = append(parts, fmt.Sprintf("%d-%d", r.First, r.Last))
		}
	}
	if len(ranges) > most {
		parts = append(parts, "and more")
	}
	if len(ranges) == 1 && ranges[0].Count() == 1 {
		return "line " + parts[0]
	}
	return "lines " + strings.Join(parts, ", ")
}
