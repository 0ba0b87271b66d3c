// Package cmdline splits shell text into commands and words.
//
// Start with [Parse]. It reads POSIX syntax and tolerates the rest, so fish,
// nushell, PowerShell and text that was cut short all give a best guess and
// never an error. It runs nothing and expands nothing, and its time is linear
// in the text.
package cmdline

import "strings"

// maxDepth bounds how far nested scripts and substitutions are followed.
const maxDepth = 8

// A Command is a program with its arguments.
type Command struct {
	// Words holds every word in order, assignments and wrappers included.
	Words []Word
	// Args is the end of Words, from the program that does the work: what is
	// left without assignments, keywords and wrappers such as sudo or ssh.
	Args      []Word
	Redirects []Redirect
	// Comment is the text after a "#".
	Comment Word
	// Pipe is the command that reads this one's output, if any.
	Pipe *Command
	// EndsGroup reports that its redirects are those of the group before it: (a; b) > file.
	EndsGroup bool
}

// A Redirect is an operator such as ">>" or "<<<", without its descriptor
// number. The Target of "<<" is the body of the here-document.
type Redirect struct {
	Op     string
	Target Word

	expands bool // it is a here-document whose substitutions are run
}

// Parse returns every command in text, including those inside substitutions
// and in scripts given to sh -c, ssh, eval and the like.
func Parse(text string) []*Command { return parse(text, nil, 0) }

func parse(text string, parent *Word, depth int) []*Command {
	l := lexer{text: text, parent: parent, depth: depth}
	l.list(0)
	return l.follow()
}

// follow returns the commands that were read, and those in the text that they hand on.
func (l *lexer) follow() []*Command {
	commands, depth := l.commands, l.depth
	for _, c := range l.commands {
		c.Args = unwrap(c.Words)
		if depth >= maxDepth {
			continue
		}
		for _, script := range c.scripts() {
			script.Script = true
			commands = append(commands, parse(script.Text, script, depth+1)...)
		}
		for i, r := range c.Redirects {
			if r.expands && !r.Target.Script {
				body := lexer{text: r.Target.Text, parent: &c.Redirects[i].Target, depth: depth + 1}
				body.expansions()
				commands = append(commands, body.follow()...)
			}
		}
	}
	return commands
}

// Program returns the name of the program that does the work, or "".
func (c *Command) Program() string {
	if len(c.Args) == 0 {
		return ""
	}
	return ProgramName(c.Args[0].Text)
}

// ProgramName returns path without its directory or ".exe", in lower case.
func ProgramName(path string) string {
	start := len(path)
	for start > 0 && path[start-1] != '/' && path[start-1] != '\\' {
		start--
	}
	return strings.TrimSuffix(strings.ToLower(path[start:]), ".exe")
}
