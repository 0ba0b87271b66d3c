package scrub

import (
	"slices"
	"strings"

	"nacre/internal/cmdline"
)

// mayBeCommand reports whether a line of output may show a command with a
// secret argument, as ps, history and set -x do.
func mayBeCommand(line string, labelled bool) bool {
	option := false
	for i := 0; !option; {
		n := strings.IndexByte(line[i:], '-')
		if n < 0 {
			break
		}
		i += n + 1
		option = (at(line, i-2) == ' ' || quote.has(at(line, i-2))) && (letter | dash).has(at(line, i))
	}
	if option {
		return labelled || namesSecretArgument(line) || strings.Contains(line, "sudo -S")
	}
	prompt := len(line) > 2 && oneOf(line[0], "+$") && oneOf(line[1], "+ ")
	return prompt && (labelled || namesSecretArgument(line)) || labelled && strings.Contains(line, "echo ")
}

// continuedCommand reads a line after those that a backslash joins it to, as in a script that cat shows.
func (f *finder) continuedCommand(line string) {
	const longest = 1 << 10
	before := f.memory.command
	rest, goesOn := strings.CutSuffix(line, `\`)
	if before != "" {
		n := len(f.spans)
		f.printedCommand(before+rest, 0)
		f.spans = append(f.spans[:n], slices.DeleteFunc(f.spans[n:], func(s span) bool { return s.start < len(before) })...)
		f.shift(n, -len(before))
	}
	f.memory.command = ""
	if goesOn && len(before)+len(rest) < longest && (before != "" || namesSecretArgument(rest)) {
		f.memory.command = before + rest + " "
	}
}

// withoutListSyntax turns ["mysql", "-pX"] into words, each byte in its place.
func withoutListSyntax(line string) string {
	plain := []byte(line)
	for i, c := range plain {
		beside := quote.has(at(line, i-1)) || quote.has(at(line, i+1))
		if quote.has(c) || oneOf(c, ",[]()") && beside {
			plain[i] = ' '
		} else if oneOf(c, "&;|<>()") {
			plain[i] = '!' // no shell read these
		}
	}
	return string(plain)
}

// printedCommand reads a line of output, and each string in it, as commands.
func (f *finder) printedCommand(line string, depth int) {
	if words(`","- ','-`).within(line) || strings.Contains(line, `", "-`) || strings.Contains(line, `', '-`) {
		line = withoutListSyntax(line)
	}
	for _, c := range cmdline.Parse(line) {
		arguments{f, c, unlessName}.find()
		if depth == 2 {
			continue
		}
		for _, w := range append(c.Words, c.Comment) {
			if !w.Script && strings.Contains(w.Text, " ") {
				n := len(f.spans)
				f.printedCommand(w.Text, depth+1)
				f.locate(n, &w)
			}
		}
	}
}
