// Package shell records commands as they are typed in bash, zsh and fish.
//
// [Shell.Script] gives the hook that a shell evaluates. The hook starts a detached
// "nacre record" at the start and the end of each run, which is [Record].
package shell

import (
	"embed"
	"fmt"
	"math/rand/v2"
	"strings"

	"nacre/internal/config"
)

//go:embed *.bash *.zsh *.fish
var scripts embed.FS

// Shell is one that nacre can hook.
type Shell struct {
	Name string
	// RCFiles lists the start-up files that need the hook. They need not exist.
	RCFiles func() []string
	// OtherFiles lists more start-up files that may hold it.
	OtherFiles func() []string

	hook   []string // the files that make up the hook, in order
	quote  func(text string) string
	assign string // sets the global variable %[1]s to %[2]s
	loader string // if the shell is interactive and %[1]s can run, evaluates the output of %[2]s
}

// All lists the shells.
func All() []Shell {
	return []Shell{{
		Name: "bash", RCFiles: bashFiles, OtherFiles: bashLoginFiles, quote: quotePOSIX,
		hook:   []string{"history.bash", "prompt.bash", "hook.bash"},
		assign: "%s=%s\n",
		// Other shells read .profile too.
		loader: `case ${BASH_VERSION:+$-} in *i*) if [ -x %s ]; then eval "$(%s)"; fi ;; esac`,
	}, {
		Name: "zsh", RCFiles: zshFiles, OtherFiles: zshHomeFiles, quote: quotePOSIX,
		hook:   []string{"hook.zsh"},
		assign: "builtin typeset -g %s=%s\n",
		loader: `if [[ -x %s ]]; then eval "$(%s)"; fi`,
	}, {
		Name: "fish", RCFiles: fishFiles, OtherFiles: fishSnippets, quote: quoteFish,
		hook:   []string{"hook.fish"},
		assign: "set -g %s %s\n",
		loader: `if status is-interactive; and test -x %s; %s | source; end`,
	}}
}

// Names lists the shells' names.
func Names() []string {
	var names []string
	for _, shell := range All() {
		names = append(names, shell.Name)
	}
	return names
}

// Named finds a shell.
func Named(name string) (Shell, error) {
	for _, shell := range All() {
		if shell.Name == name {
			return shell, nil
		}
	}
	return Shell{}, fmt.Errorf("no hook for %q; the shells are %s", name, strings.Join(Names(), ", "))
}

// recorderSettings are the variables that each mark passes on, since a shell may be given them at any time.
const recorderSettings = "NACRE_HISTORY_IGNORE NACRE_HISTORY_IGNORE_DIRS NACRE_SCRUB_PATTERNS NACRE_OUTPUT_ENABLED NACRE_OUTPUT_MAX_RUN_MB"

// Script gives the hook, followed by the key bindings and their settings.
func (s Shell) Script(binary string, dirs config.Dirs) string {
	var script strings.Builder
	set := func(name string, value any) {
		fmt.Fprintf(&script, s.assign, "__nacre_"+name, s.quote(fmt.Sprint(value)))
	}
	add := func(files ...string) {
		for _, file := range files {
			code, _ := scripts.ReadFile(file) // embedded
			script.Write(code)
		}
	}
	set("bin", binary)
	set("root", dirs.Root)
	// The shell adds to this, so that a saved copy of the script still gives each shell its own session.
	set("seed", fmt.Sprintf("%08x", rand.Uint32()))
	settings, err := config.Load(dirs)
	if err != nil {
		settings = config.Defaults() // Record notes the fault
	}
	files, passedOn := s.hook, ""
	if settings.Output.Enabled {
		files, passedOn = append([]string{"capture." + s.Name}, files...), recorderSettings
	}
	set("settings", passedOn)
	add(files...)

	for _, key := range settings.Keys() {
		if name, ok := strings.CutPrefix(key.Name, "picker."); ok {
			set("picker_"+name, key.Value())
		}
	}
	add("keys." + s.Name)
	if settings.LLM.HasModel() && settings.Assistant.QuestionMark {
		add("assistant." + s.Name)
	}
	return script.String()
}

// Loader gives the line for an rc file, which is silent if the binary is gone.
func (s Shell) Loader(binary string, dirs config.Dirs) string {
	command := s.quotePath(binary)
	if dirs.Root != "" {
		command += " --root " + s.quotePath(dirs.Root)
	}
	return fmt.Sprintf(s.loader, s.quotePath(binary), command+" init "+s.Name)
}

// quotePath spells the home directory as ~, since people copy dotfiles between machines.
func (s Shell) quotePath(path string) string {
	if rest, ok := strings.CutPrefix(path, config.Home()+"/"); ok {
		return "~/" + s.quote(rest)
	}
	return s.quote(path)
}

// quotePOSIX never puts two quotes side by side, which zsh's RC_QUOTES would read as one.
func quotePOSIX(text string) string {
	if text == "" {
		return `""`
	}
	parts := strings.Split(text, "'")
	for i, part := range parts {
		if part != "" {
			parts[i] = "'" + part + "'"
		}
	}
	return strings.Join(parts, `\'`)
}

func quoteFish(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text) + "'"
}
