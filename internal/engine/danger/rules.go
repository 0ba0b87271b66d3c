package danger

import (
	_ "embed" // for the rules
	"slices"
	"strings"
	"sync"
)

//go:embed rules.txt
var rulesText string

// A rule rates the calls of some programs that meet all its conditions. rules.txt describes the form.
type rule struct {
	conditions []string
	Rating
}

var rulesByProgram = sync.OnceValue(func() map[string][]rule {
	rules := map[string][]rule{}
	var rating Rating
	for line := range strings.Lines(rulesText) {
		words := strings.Fields(line)
		switch {
		case len(words) == 0 || words[0] == "#":
		case words[0] == "high:":
			rating = Rating{High, strings.Join(words[1:], " ")}
		case words[0] == "medium:":
			rating = Rating{Medium, strings.Join(words[1:], " ")}
		default:
			for program := range strings.SplitSeq(words[0], "|") {
				rules[program] = append(rules[program], rule{words[1:], rating})
			}
		}
	}
	return rules
})

// rulesFor takes mkfs.ext4 for mkfs, newfs_apfs for newfs and python3 for python.
func rulesFor(program string) []rule {
	if rules, ok := rulesByProgram()[program]; ok {
		return rules
	}
	if end := strings.IndexAny(program, "._3"); end > 0 {
		return rulesByProgram()[program[:end]+"*"]
	}
	return nil
}

func rateByRules(c call) Rating {
	var worst Rating
	for _, r := range rulesFor(c.program) {
		if r.Level > worst.Level && !slices.ContainsFunc(r.conditions, func(condition string) bool { return !c.meets(condition) }) {
			worst = r.Rating
		}
	}
	return worst
}

func (c call) meets(condition string) bool {
	if opposite, negated := strings.CutPrefix(condition, "!"); negated {
		return !c.meets(opposite)
	}
	return slices.ContainsFunc(strings.Split(condition, "|"), func(choice string) bool {
		switch choice {
		case "<many>":
			return c.many || slices.ContainsFunc(c.args, wildcard().MatchString)
		case "<disk>":
			return slices.ContainsFunc(c.args, disk().MatchString)
		case "<to-disk>":
			operands := c.operands()
			return len(operands) > 0 && disk().MatchString(operands[len(operands)-1])
		case "<system-file>":
			return slices.ContainsFunc(c.args, systemFile().MatchString)
		}
		if len(choice) == 2 && choice[0] == '-' && choice != "--" {
			return slices.ContainsFunc(c.options(), func(arg string) bool { return hasLetter(arg, choice[1]) })
		}
		return slices.ContainsFunc(c.args, func(arg string) bool { return matches(choice, strings.ToLower(arg)) })
	})
}

var shortFlags = pattern(`^-[a-zA-Z0-9]{1,6}$`)

// hasLetter finds -r in -rf.
func hasLetter(arg string, letter byte) bool {
	return strings.IndexByte(arg, letter) > 0 && shortFlags().MatchString(arg)
}

// matches compares a word with a pattern that may have one "*". Text with a space is a message, not a word.
func matches(pattern, word string) bool {
	prefix, suffix, wild := strings.Cut(pattern, "*")
	if !wild {
		return pattern == word
	}
	rest, ok := strings.CutPrefix(word, prefix)
	return ok && strings.HasSuffix(rest, suffix) && !strings.Contains(word, " ")
}
