package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A table has a column for each contender that took part. Less is better in every row.
type table struct {
	title string
	rows  []*row
	// own, if set, names columns that are all nacre's.
	own []string
}

type row struct {
	label string
	cells map[string]cell
	rival *row // where the peers' figures are: this row, unless only nacre can do the job
}

type cell struct {
	value float64
	err   error
}

func (t *table) addRow(label string) *row {
	r := &row{label: label, cells: map[string]cell{}}
	r.rival = r
	t.rows = append(t.rows, r)
	return r
}

// addSummary adds a row that sums up each contender's samples.
func (t *table) addSummary(label string, results map[string]samples, summary func([]float64) float64) *row {
	r := t.addRow(label)
	for name, s := range results {
		r.cells[name] = s.cell(summary)
	}
	return r
}

// rowNamed finds a row, or adds it.
func (t *table) rowNamed(label string) *row {
	if i := slices.IndexFunc(t.rows, func(r *row) bool { return r.label == label }); i >= 0 {
		return t.rows[i]
	}
	return t.addRow(label)
}

func (t *table) nacreFailed() bool {
	return slices.ContainsFunc(append([]string{ours}, t.own...), func(name string) bool { return t.failure(name) != nil })
}

// failure gives the first thing that went wrong for a contender.
func (t *table) failure(name string) error {
	for _, r := range t.rows {
		if err := r.cells[name].err; err != nil {
			return err
		}
	}
	return nil
}

func (t *table) columns() (names []string) {
	for _, c := range contenders {
		if slices.ContainsFunc(t.rows, func(r *row) bool { _, ok := r.cells[c.name]; return ok }) {
			names = append(names, c.name)
		}
	}
	return append(names, t.own...)
}

func (t *table) markdown() string {
	var out strings.Builder
	names := t.columns()
	headings := slices.Clone(names)
	compared := slices.ContainsFunc(t.rows, func(r *row) bool { return r.ratio() != "" })
	if compared {
		headings = append(headings, "best peer ÷ nacre")
	}
	fmt.Fprintf(&out, "| %s | %s |\n|---|%s\n", t.title, strings.Join(headings, " | "), strings.Repeat("--:|", len(headings)))
	for _, r := range t.rows {
		if len(r.cells) == 0 {
			continue
		}
		cells := []string{r.label}
		for _, name := range names {
			cells = append(cells, r.text(name))
		}
		if compared {
			cells = append(cells, r.ratio())
		}
		fmt.Fprintf(&out, "| %s |\n", strings.Join(cells, " | "))
	}
	for _, name := range names {
		if err := t.failure(name); err != nil {
			fmt.Fprintf(&out, "\n%s failed: %.300s\n", name, oneLine(err.Error()))
		}
	}
	return out.String()
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func (r *row) text(name string) string {
	switch c, ok := r.cells[name]; {
	case !ok:
		return ""
	case c.err != nil:
		return "failed"
	default:
		return figure(c.value)
	}
}

// ratio is empty where either side has no figure, or one that is lost in the noise.
func (r *row) ratio() string {
	best := math.Inf(1)
	for name, c := range r.rival.cells {
		if name != ours && c.err == nil {
			best = min(best, c.value)
		}
	}
	our := r.cells[ours]
	if our.err != nil || our.value <= 0 || best <= 0 || math.IsInf(best, 1) {
		return ""
	}
	return figure(best/our.value) + "x"
}

// figure keeps two or three digits, which is as many as repeat from run to run.
func figure(value float64) string {
	switch size := math.Abs(value); {
	case size >= 100:
		return fmt.Sprintf("%.0f", value)
	case size >= 1:
		return fmt.Sprintf("%.1f", value)
	default:
		return fmt.Sprintf("%.2f", value)
	}
}
