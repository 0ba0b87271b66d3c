package danger

import (
	_ "embed" // for the rules
	"slices"
	"strings"
	"sync"

	"nacre/internal/cmdline/rule"
)

//go:embed rules.txt
var rulesText string

var rulesByProgram = sync.OnceValue(func() rule.Table { return rule.Parse(rulesText) })

// ratingOf reads a heading of rules.txt.
func ratingOf(r rule.Rule) Rating {
	level, reason, _ := strings.Cut(r.Heading, ": ")
	return Rating{Level(slices.Index(levelNames[:], level)), reason}
}

// rulesFor takes mkfs.ext4 for mkfs, newfs_apfs for newfs and python3 for python.
func rulesFor(program string) []rule.Rule {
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
		if rating := ratingOf(r); rating.Level > worst.Level && r.Holds(c.has) {
			worst = rating
		}
	}
	return worst
}

func (c call) has(choice string) bool {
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
	// Text with a space is a message, not a word.
	return slices.ContainsFunc(c.args, func(arg string) bool { return !strings.Contains(arg, " ") && rule.Any(choice, strings.ToLower(arg)) })
}

var shortFlags = pattern(`^-[a-zA-Z0-9]{1,6}$`)

// hasLetter finds -r in -rf.
func hasLetter(arg string, letter byte) bool {
	return strings.IndexByte(arg, letter) > 0 && shortFlags().MatchString(arg)
}
