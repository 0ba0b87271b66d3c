package scrub

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"nacre/internal/cmdline"
)

//go:embed programs.txt
var programTable string

// A program is one line of programs.txt, which explains the notation.
type program struct{ after, places string }

var programs = sync.OnceValue(func() map[string][]*program {
	byName := make(map[string][]*program, 256)
	for line := range strings.Lines(programTable) {
		if line[0] == '#' {
			continue
		}
		names, rest, _ := strings.Cut(line, ":")
		p := &program{}
		p.after, p.places, _ = strings.Cut(rest, "|")
		for name := range strings.FieldsSeq(names) {
			byName[name] = append(byName[name], p)
		}
	}
	return byName
})

// namesSecretArgument reports whether text has a known program with what it
// needs to take a secret, or a short option that often takes one.
func namesSecretArgument(text string) bool {
	table := programs()
	for i := skip(text, 0, ^nameByte); i < len(text); i = skip(text, i, ^nameByte) {
		start := i
		i = skip(text, i, nameByte)
		word := text[start:i]
		if oftenPrecedesPassword(word) || word == "p" && at(text, start-1) == '/' {
			next := min(skip(text, i+1, quote), len(text))
			value := text[next:skip(upToReach(text, next), next, visible&^quote)]
			quoted := next > i+1 || quote.has(at(text, i))
			if quoted || strings.Contains(value, ":") || isUnusual(value) || len(value) >= 6 && alnum.all(value) {
				return true
			}
		} else if len(word) < 28 && word[0] != '-' {
			for _, p := range table[cmdline.ProgramName(word)] {
				if p.mayApply(text[i:]) {
					return true
				}
			}
		}
	}
	return false
}

func oftenPrecedesPassword(word string) bool {
	if len(word) == 2 {
		return word[0] == '-' && oneOf(word[1], "pPwWkuU")
	}
	return strings.HasPrefix(word, "--") && words("user basic digest").within(word)
}

// mayApply reports whether the text after the program's name has the subcommand that p needs.
func (p *program) mayApply(rest string) bool {
	first, _, _ := strings.Cut(p.after[1:], " ")
	return first == "" || first[0] == '-' || len(rest) > reach || strings.Contains(strings.ToLower(rest), first)
}

// knownPrograms looks for programs of the table anywhere in the command, since
// docker exec, find -exec and alias db=mysql all put them late.
func (a arguments) knownPrograms() {
	budget := 32 // each one reads the rest of the command
	for i := range a.Words {
		text := a.Words[i].Text
		for _, p := range programs()[cmdline.ProgramName(text[strings.IndexByte(text, '=')+1:])] {
			if budget--; budget < 0 {
				return
			}
			a.known(p, a.Words[i+1:])
		}
	}
}

// known reads the arguments of a program in the table.
func (a arguments) known(p *program, args []cmdline.Word) {
	for needed := range strings.FieldsSeq(p.after) {
		i := slices.IndexFunc(args, func(w cmdline.Word) bool {
			return strings.EqualFold(w.Text, needed) || len(needed) == 2 && isCluster(w.Text) && strings.Contains(w.Text, needed[1:])
		})
		if i < 0 {
			return
		}
		args = args[i+1:]
	}
	// A wrapper's options end where its command begins.
	if own := len(args) - len(a.Args); own > 0 {
		args = args[:own]
	}
	for place := range strings.FieldsSeq(p.places) {
		l := password
		if trimmed, ok := strings.CutSuffix(place, "?"); ok {
			place, l = trimmed, l.atMost(unlessName)
		}
		if !oneOf(place[0], "$123456789") {
			a.knownOption(place, args, l)
		} else {
			a.knownOperand(place, args, l)
		}
	}
}

// isCluster reports whether word may be several short options: -sSu.
func isCluster(word string) bool { return len(word) < 5 && at(word, 0) == '-' && letter.all(word[1:]) }

func (a arguments) knownOption(place string, args []cmdline.Word, l label) {
	option := strings.TrimRight(place, "+:%,=")
	form := place[len(option):]
	for i := range args {
		w, from := &args[i], len(option)
		switch text := w.Text; {
		case text == option, len(option) > 2 && strings.EqualFold(text, option),
			len(option) == 2 && form != "+" && isCluster(text) && text[len(text)-1] == option[1] && text[1] != option[1]:
			if form == "+" || i+1 == len(args) || isOption(args[i+1].Text) {
				continue
			}
			w, from = &args[i+1], 0
		case !strings.HasPrefix(text, option):
			continue
		case oneOf(text[from], "=:"):
			from++
		case form != "+" && (len(option) > 2 || option[0] == '/' || (lower|dash).all(text) && len(text) < 12):
			continue // another option: -passin, -keyout
		}
		switch text := w.Text[from:]; form {
		case "", "+":
			if !isPort(text) {
				a.mask(w, from, l)
			}
		case "=":
			a.cookieList(w, from)
		default:
			a.maskAfter(w, from, form, l)
		}
	}
}

// isPort reports whether s is a mapping such as 3306:3306.
func isPort(s string) bool {
	return strings.Contains(s, ":") && strings.Trim(strings.TrimSuffix(s, "/tcp"), "0123456789.:") == ""
}

func (a arguments) knownOperand(place string, args []cmdline.Word, l label) {
	var operands []*cmdline.Word
	for i := range args {
		if text := args[i].Text; !isOption(text) && !isWindowsOption(text) {
			operands = append(operands, &args[i])
		}
	}
	n, err := strconv.Atoi(strings.Trim(place, "$/:"))
	if err != nil {
		n = 1
	}
	if place[0] == '$' {
		n = max(n+1, len(operands))
	}
	if n > len(operands) {
		return
	}
	w := operands[n-1]
	if strings.HasSuffix(place, ":") {
		a.maskAfter(w, 0, ":", l)
		return
	}
	if !strings.HasSuffix(place, "/") {
		if !lower.all(pairName(w.Text)) {
			a.mask(w, 0, l)
		}
		return
	}
	start, end := strings.IndexByte(w.Text, '/')+1, strings.LastIndexByte(w.Text, '@')
	if end < 0 {
		end = skip(w.Text, start, visible)
	}
	if start > 1 && start < end && alnum.has(w.Text[0]) && alnum.has(w.Text[start-2]) {
		a.maskPart(w, start, end, l)
	}
}
