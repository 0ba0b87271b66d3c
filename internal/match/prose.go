package match

import (
	"slices"
	"strings"
)

// Prose gives the query's words, for a search by meaning, and a query of the operators
// that its matches must still obey. An apostrophe is no operator if a quotation ends later on.
func (q *Query) Prose() (words string, operators *Query) {
	quotes := slices.ContainsFunc(q.terms, func(t term) bool { return strings.HasSuffix(strings.TrimRight(t.text, ".,;:?!)"), "'") })
	operators = &Query{}
	var all []string
	for _, t := range q.terms {
		if !t.negated && t.regexp == nil {
			all = append(all, t.text)
		}
		if t.negated || t.regexp != nil || t.atStart || t.atEnd || t.exact && !quotes {
			operators.terms = append(operators.terms, t)
		}
	}
	operators.wanted = len(operators.terms)
	return strings.Join(all, " "), operators
}
