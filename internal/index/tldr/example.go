package tldr

import (
	"slices"
	"strings"
)

// example is a caption, with the features of the command under it.
type example struct {
	caption  string
	features []feature
	operands bool // it has a placeholder
}

// feature is an option or a fixed word, in each of its spellings.
type feature struct {
	spellings []string
	optional  bool // it stands in a placeholder, so a command need not have it
}

func (f feature) isOption() bool { return isOption(f.spellings[0]) }

func isOption(word string) bool { return len(word) > 1 && (word[0] == '-' || word[0] == '+') }

func (pg *page) addExample(caption, code string) {
	e := example{caption: prose(caption)}
	for rest := dashed(code); rest != ""; {
		var fixed, placeholder string
		fixed, rest, _ = strings.Cut(rest, "{{")
		placeholder, rest, _ = strings.Cut(rest, "}}")
		for word := range strings.FieldsSeq(fixed) {
			e.add(pg, false, word)
		}
		if spellings, ok := strings.CutPrefix(placeholder, "["); ok {
			e.addSpellings(pg, strings.Split(strings.TrimSuffix(spellings, "]"), "|"))
			continue
		}
		e.operands = e.operands || placeholder != ""
		for word := range strings.FieldsSeq(strings.ReplaceAll(placeholder, "|", " ")) {
			if !strings.Contains(word, "path/to") {
				e.add(pg, true, word)
			}
		}
	}
	for _, f := range e.features {
		for _, spelling := range f.spellings {
			pg.uses[spelling]++
		}
	}
	pg.examples = append(pg.examples, e)
}

// addSpellings takes apart a choice such as [-it|--interactive --tty].
func (e *example) addSpellings(pg *page, spellings []string) {
	short, long := spellings[0], strings.Fields(spellings[len(spellings)-1])
	if letters := cluster(short); len(long) > 1 && len(letters) == len(long) {
		for i := range long {
			e.add(pg, false, letters[i], long[i])
		}
	} else if len(long) > 0 {
		e.add(pg, false, append(spellings[:len(spellings)-1], long[len(long)-1])...)
	}
}

func (e *example) add(pg *page, optional bool, spellings ...string) {
	for i, word := range spellings {
		if spellings[i] = bare(word); spellings[i] == "sudo" || strings.Contains("-"+pg.name+"-", "-"+spellings[i]+"-") && !isOption(word) {
			return
		}
	}
	if spellings = slices.DeleteFunc(spellings, func(word string) bool { return word == "" }); len(spellings) > 0 {
		e.features = append(e.features, feature{spellings, optional})
	}
}

// dashed gives the options of tar and ps the dash that they can do without.
func dashed(command string) string {
	for _, program := range []string{"tar ", "ps "} {
		if rest, ok := strings.CutPrefix(command, program); ok && rest != "" && 'a' <= rest[0] && rest[0] <= 'z' {
			return program + "-" + rest
		}
	}
	return command
}

// bare is a word without its value, punctuation and plural.
func bare(word string) string {
	if name, _, _ := strings.Cut(word, "="); name != "" {
		word = name
	}
	if word = strings.Trim(word, `"'()[]{}|&;<>,:/\$@*.=`); strings.Trim(word, "-") == "" {
		return ""
	}
	if len(word) > 3 && !isOption(word) {
		return strings.TrimSuffix(word, "s")
	}
	return word
}

// cluster gives -a and -f for -af.
func cluster(word string) (options []string) {
	const longest = 7
	if !isOption(word) || word[1] == '-' || len(word) > longest {
		return nil
	}
	for _, letter := range word[1:] {
		if letter|0x20 < 'a' || letter|0x20 > 'z' {
			break
		}
		options = append(options, "-"+string(letter))
	}
	return options
}
