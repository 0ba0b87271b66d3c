package shell

import (
	"cmp"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"nacre/internal/config"
	"nacre/internal/safefile"
)

// bashLoginFiles are in the order in which a login shell looks; it reads the first that exists.
func bashLoginFiles() []string {
	return []string{config.Home(".bash_profile"), config.Home(".bash_login"), config.Home(".profile")}
}

// bashFiles adds the login file, unless that reads .bashrc. A missing one becomes
// .profile, which hides no other.
func bashFiles() []string {
	files := []string{config.Home(".bashrc")}
	var login string
	for _, login = range bashLoginFiles() {
		if _, err := os.Stat(login); err == nil {
			break
		}
	}
	if mentions(login, ".bashrc") || mentions(login, "/.profile") && mentions(config.Home(".profile"), ".bashrc") {
		return files
	}
	return append(files, login)
}

func zshFiles() []string { return []string{filepath.Join(zshDir(), ".zshrc")} }

func zshHomeFiles() []string { return []string{config.Home(".zshrc")} }

// zshDir also follows plain assignments in the zshenv files, since ZDOTDIR is
// often set there without being exported.
func zshDir() string {
	if dir := os.Getenv("ZDOTDIR"); dir != "" {
		return dir
	}
	assigned := map[string]string{}
	var lookUp func(string) string
	lookUp = func(reference string) string {
		name, fallback, _ := strings.Cut(strings.Replace(reference, ":=", ":-", 1), ":-")
		return cmp.Or(assigned[name], os.Getenv(name), config.ExpandHome(os.Expand(fallback, lookUp)))
	}
	for _, file := range []string{"/etc/zshenv", "/etc/zsh/zshenv", config.Home(".zshenv")} {
		for line := range codeLines(file) {
			line, _, _ = strings.Cut(strings.TrimPrefix(line, "export "), " #")
			if name, value, ok := strings.Cut(line, "="); ok {
				value = strings.NewReplacer(`"`, "", "'", "").Replace(strings.TrimSpace(value))
				assigned[name] = config.ExpandHome(os.Expand(value, lookUp))
			}
		}
	}
	if info, err := os.Stat(assigned["ZDOTDIR"]); err == nil && info.IsDir() {
		return assigned["ZDOTDIR"]
	}
	return config.Home()
}

func fishFiles() []string { return []string{filepath.Join(config.XDGConfig(), "fish", "config.fish")} }

func fishSnippets() []string {
	dir := filepath.Join(config.XDGConfig(), "fish", "conf.d")
	entries, _ := os.ReadDir(dir)
	var files []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".fish" {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

// LoadedBy reports whether a start-up file runs "nacre init" for this shell.
func (s Shell) LoadedBy(file string) bool {
	for line := range codeLines(file) {
		if strings.Contains(line, "nacre") && strings.Contains(line, " init "+s.Name) {
			return true
		}
	}
	return false
}

func mentions(file, text string) bool {
	for line := range codeLines(file) {
		if strings.Contains(line, text) {
			return true
		}
	}
	return false
}

// codeLines gives a file's trimmed lines, without those that are comments.
func codeLines(file string) iter.Seq[string] {
	text, _ := safefile.ReadText(file) // a missing file has none
	return func(yield func(string) bool) {
		for line := range strings.Lines(string(text)) {
			if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") && !yield(line) {
				return
			}
		}
	}
}
