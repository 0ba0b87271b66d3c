package scrub

import "strings"

var commonWords = &set{list: `a about above after again all also an and any are argument as ask at auto available bad be because been before below
	blank both but by can cannot change characters check compat correct could current default denied did do does done each empty enter error exists fail
	failure false field file files flag for found from has have here how if in inappropriate incorrect input instead into invalid is it its length login long
	maximum may minimum mismatch more must name needs never new no not now of off ok on once one only option optional options or other our parameter please policy present
	prompt reset same see set short should since so success successful successfully support than that the their them then there these
	this those through to too true try unavailable unknown until up use user username valid value via was we weak were what when where
	which will with without would wrong yes yet you your`}

// imperatives are the verbs that start the subject of a commit or a note.
var imperatives = &set{list: `accept add adjust allow avoid bump cache clarify clean cleanup convert deprecate disable document drop enable
	enforce ensure expire expose extract fix handle hash hide ignore implement improve increase introduce keep make merge migrate move
	prevent read reduce refactor refresh reject remember remove rename replace require restore return revert rework rotate simplify
	skip split stop store switch tidy tighten update upgrade validate verify warn wip`}

// isProse reports whether word belongs to a sentence or names a secret.
func isProse(word string) bool {
	word = strings.ToLower(strings.TrimRight(word, ".,:;!?"))
	if !letter.all(word) {
		return false
	}
	for _, ending := range proseEndings {
		if len(word) > len(ending)+3 && strings.HasSuffix(word, ending) {
			return true
		}
	}
	return commonWords.has(word)
}

var proseEndings = []string{
	"ed", "ing", "tion", "tions", "sion", "sions", "lly", "ely", "tly", "ment", "ments", "able", "ible", "ity", "ities",
	"ance", "ence", "encies", "ient", "alent", "ative", "itive", "atory", "ctures", "arily", "evant",
}

// isSentence reports whether s is prose and not a passphrase.
func isSentence(s string) bool {
	all, prose := 0, 0
	for word := range strings.FieldsSeq(s) {
		all++
		if isProse(word) || classify(word).level > ifRandom {
			prose++
		}
	}
	return all > 1 && 3*prose >= all
}
