package tldr

import (
	"slices"
	"strings"

	"nacre/internal/cmdline"
)

// Step is what is known of one program in a command.
type Step struct {
	Purposes []string // from idioms.txt
	Summary  string
	Captions []string // of the examples that are most like it, the nearest first
}

const mostSteps = 4

// Describe gives a step for each program of a command that has a page or an idiom.
func (p *Pages) Describe(command string) (steps []Step) {
	add := func(args []string) {
		step := Step{Purposes: slices.DeleteFunc(purposes(args), func(purpose string) bool {
			return slices.ContainsFunc(steps, func(s Step) bool { return slices.Contains(s.Purposes, purpose) })
		})}
		if pg, rest := p.find(args); pg != nil && !slices.ContainsFunc(steps, func(s Step) bool { return s.Summary == pg.summary }) {
			step.Summary, step.Captions = pg.summary, pg.captions(rest)
		}
		if len(steps) < mostSteps && (step.Summary != "" || len(step.Purposes) > 0) {
			steps = append(steps, step)
		}
	}
	for _, c := range cmdline.Parse(command) {
		words := make([]string, len(c.Words))
		for i := range words {
			words[i] = c.Words[i].Text
		}
		wrappers, args := words[:len(words)-len(c.Args)], words[len(words)-len(c.Args):]
		if i := slices.IndexFunc(wrappers, isTellingWrapper); i >= 0 {
			add(wrappers[i:])
		}
		for ; len(args) > 0 && len(steps) < mostSteps; args = p.inner(args) {
			if p.launched(args) == nil {
				add(args)
			}
		}
	}
	return steps
}

// isTellingWrapper picks the wrappers that are often the point of a command, as sudo and env are not.
func isTellingWrapper(word string) bool {
	return slices.Contains([]string{"ssh", "watch", "timeout", "nohup", "caffeinate", "chroot", "flock", "nice", "ionice", "time"}, word)
}

// find gives the page for the program and as many of its subcommands as have one, and the other arguments.
func (p *Pages) find(args []string) (pg *page, rest []string) {
	const mostAliases, reach = 3, 5
	for range mostAliases {
		name := cmdline.ProgramName(args[0])
		if p.page(name) == nil {
			name = strings.TrimRight(strings.TrimSuffix(name, "@latest"), "0123456789.") // python3.12
		}
		pg, rest = p.page(name), slices.Clone(args[1:])
		for i := 0; i < min(len(rest), reach); i++ {
			if sub := p.page(name + "-" + rest[i]); sub != nil {
				pg, name, rest = sub, sub.name, slices.Delete(rest, i, i+1)
				i--
			} else if !isOption(rest[i]) && (i == 0 || !isOption(rest[i-1])) {
				break // neither an option nor its value, so no subcommand follows
			}
		}
		if pg == nil || len(pg.aliasOf) == 0 {
			break
		}
		args = slices.Concat(pg.aliasOf, rest)
	}
	return pg, rest
}

// launched gives the rest of a command that does no more than start a project's tool.
func (p *Pages) launched(args []string) []string {
	if len(args) > 1 && args[1] == "manage.py" {
		return append([]string{"django-admin"}, args[2:]...)
	}
	if len(args) > 1 && (args[0] == "pnpm" || args[0] == "yarn") && p.page(args[1]) != nil && p.page("npm-"+args[1]) == nil {
		return args[1:]
	}
	for _, launcher := range []string{
		"npx", "bunx", "pnpx", "uvx", "pnpm dlx", "pnpm exec", "yarn dlx", "npm exec", "bundle exec",
		"uv run", "poetry run", "pipenv run", "pipx run", "python -m", "python3 -m",
	} {
		program, verb, hasVerb := strings.Cut(launcher, " ")
		if args[0] != program || len(args) < 2 || hasVerb && args[1] != verb {
			continue
		}
		rest := args[1+strings.Count(launcher, " "):]
		if i := slices.IndexFunc(rest, func(word string) bool { return !isOption(word) }); i >= 0 {
			return rest[i:]
		}
	}
	return nil
}

// inner gives the command that a command runs, if it names one.
func (p *Pages) inner(args []string) []string {
	if rest := p.launched(args); rest != nil {
		return rest
	}
	if i := slices.IndexFunc(args, func(word string) bool { return word == "-exec" || word == "-execdir" || word == "--" }); i > 0 && (args[i] != "--" || slices.Contains(args[:i], "exec")) {
		return args[i+1:]
	}
	return nil
}
