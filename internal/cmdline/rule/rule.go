// Package rule reads tables that recognise a call by its program and arguments.
//
// A line names programs, and then conditions that must all hold, in any order of the arguments:
//
//	git|hub push --force*|-f !--dry-run
//
// A | separates choices, a * stands for any text, and a ! turns a condition round. A line that
// starts with # is a comment, and one whose first word ends in a colon is a heading.
package rule

import (
	"slices"
	"strings"
)

// Rule is one line of a table.
type Rule struct {
	Heading    string // the last one above it
	conditions []string
}

// Table holds the rules of each program.
type Table map[string][]Rule

// Parse takes any text.
func Parse(text string) Table {
	table, heading := Table{}, ""
	for line := range strings.Lines(text) {
		switch words := strings.Fields(line); {
		case len(words) == 0 || words[0] == "#":
		case strings.HasSuffix(words[0], ":"):
			heading = strings.Join(words, " ")
		default:
			for program := range strings.SplitSeq(words[0], "|") {
				table[program] = append(table[program], Rule{heading, words[1:]})
			}
		}
	}
	return table
}

// Covers reports whether any rule holds for a call.
func (t Table) Covers(program string, args []string) bool {
	return slices.ContainsFunc(t[program], func(r Rule) bool {
		return r.Holds(func(choice string) bool { return Any(choice, args...) })
	})
}

// Holds reports whether every condition is met, where has says if the call has one choice.
func (r Rule) Holds(has func(choice string) bool) bool {
	return !slices.ContainsFunc(r.conditions, func(condition string) bool {
		choices, negated := strings.CutPrefix(condition, "!")
		return slices.ContainsFunc(strings.Split(choices, "|"), has) == negated
	})
}

// Any reports whether any of the words is one of the choices.
func Any(choices string, words ...string) bool {
	for choice := range strings.SplitSeq(choices, "|") {
		prefix, suffix, wild := strings.Cut(choice, "*")
		for _, word := range words {
			if rest, ok := strings.CutPrefix(word, prefix); ok && (rest == "" || wild) && strings.HasSuffix(rest, suffix) {
				return true
			}
		}
	}
	return false
}
