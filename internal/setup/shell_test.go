//go:build unix

package setup_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"nacre/internal/testkit"
	"nacre/internal/testkit/ptyshell"
)

func TestUninstallingAHookRestoresTheBytes(t *testing.T) {
	for _, content := range []string{
		"", "alias a=b\n", "no last newline", "crlf\r\nlines\r\n", "\ufeff# marked\n", "#!/bin/zsh\nx\n", "#!/bin/zsh",
		"# -*- mode: sh -*-\n", "\n\n# eval \"$(nacre init zsh)\"\n", "latin \xe9\n",
	} {
		home := testkit.NewHome(t)
		home.Write(".zshrc", content)
		home.Run("hook", "install", "zsh")
		installed := home.Read(".zshrc")
		before, _, found := strings.Cut(installed, "# nacre: begin")
		if !found || strings.Count(before, "\n") > 1 || strings.HasSuffix(content, "x\n") && before != "#!/bin/zsh\n" {
			t.Errorf("%q became %q", content, installed)
		}
		if home.Run("hook", "install", "zsh"); home.Read(".zshrc") != installed {
			t.Errorf("a second install changed %q", installed)
		}
		if home.Run("hook", "uninstall", "zsh"); home.Read(".zshrc") != content {
			t.Errorf("%q came back as %q", content, home.Read(".zshrc"))
		}
	}
}

func TestTheHookGoesWhereTheShellReadsIt(t *testing.T) {
	for name, test := range map[string]struct {
		shell, variable string
		files           map[string]string
		want            string
	}{
		"no files":         {shell: "bash", want: ".bashrc .profile"},
		"login reads rc":   {shell: "bash", files: map[string]string{".profile": ". ~/.bashrc"}, want: ".bashrc"},
		"login does not":   {shell: "bash", files: map[string]string{".bash_profile": "# . ~/.bashrc", ".profile": ". ~/.bashrc"}, want: ".bashrc .bash_profile"},
		"exported ZDOTDIR": {shell: "zsh", variable: "ZDOTDIR", want: "other/.zshrc"},
		"ZDOTDIR in .zshenv": {shell: "zsh", want: ".config/zsh/.zshrc", files: map[string]string{
			".zshenv": "ZDOTDIR=\"${XDG_CONFIG_HOME:-$HOME/.config}/zsh\" # here\n", ".config/zsh/aliases": "",
		}},
		"fish":     {shell: "fish", want: ".config/fish/config.fish"},
		"fish XDG": {shell: "fish", variable: "XDG_CONFIG_HOME", want: "other/fish/config.fish"},
		"own line": {shell: "zsh", files: map[string]string{".zshrc": `eval "$(nacre init zsh)"`}},
	} {
		t.Run(name, func(t *testing.T) {
			home := testkit.NewHome(t)
			if test.variable != "" {
				home.Env = append(home.Env, test.variable+"="+home.Path("other"))
			}
			for file, content := range test.files {
				home.Write(file, content)
			}
			var changed []string
			for line := range strings.Lines(home.Try("hook", "install", test.shell).Stderr) {
				if _, file, ok := strings.Cut(line, home.Dir+"/"); ok {
					changed = append(changed, strings.TrimSpace(file))
				}
			}
			if got := strings.Join(changed, " "); got != test.want {
				t.Errorf("changed %q", got)
			}
			home.Run("hook", "uninstall", test.shell)
			for _, file := range changed {
				_, existed := test.files[file]
				if _, err := os.Stat(home.Path(file)); existed != (err == nil) {
					t.Errorf("%s: existed: %t, now: %v", file, existed, err)
				}
			}
		})
	}
}

func TestALoginBashIsHookedAndOtherShellsIgnoreIt(t *testing.T) {
	home := testkit.NewHome(t)
	home.Write(".profile", ptyshell.PromptCode("bash"))
	home.Run("hook", "install", "bash")
	if result := home.Finish(&exec.Cmd{Path: "/bin/sh", Args: []string{"sh", "-c", ". ~/.profile"}, Env: home.Env}); result != (testkit.Result{}) {
		t.Errorf("sh: %+v", result)
	}
	login := exec.Command(ptyshell.Find(t, "bash"), "--login")
	login.Dir, login.Env = home.Dir, home.Env
	session := ptyshell.Open(t, login)
	session.Prompt()
	session.Run("echo from a login shell")
	testkit.Eventually(t, "the run", func() bool { return home.FilesHolding("from a login shell") != nil })
}

func TestInstallFollowsTheRootAndKeepsALink(t *testing.T) {
	home := testkit.NewHome(t)
	home.Check(os.Symlink(home.Write("dotfiles/zshrc", "x\n"), home.Path(".zshrc")))
	home.Run("hook", "install", "zsh")
	home.Run("--root", "it's", "hook", "install", "zsh")
	if got := home.Read("dotfiles/zshrc"); strings.Count(got, "init zsh") != 1 || !strings.Contains(got, `--root ~/'it'\''s' init zsh`) {
		t.Errorf("the file is %q", got)
	}
}

func TestAFileThatCannotTakeTheHookIsLeftAlone(t *testing.T) {
	for want, content := range map[string]string{
		"read-only":        "x\n",
		"have been edited": "# nacre: begin (\"nacre hook uninstall\" removes this block)\nmine\n",
	} {
		home := testkit.NewHome(t)
		if path := home.Write(".zshrc", content); want == "read-only" {
			home.Check(os.Chmod(path, 0o444))
		}
		result := home.Try("hook", "install", "zsh")
		if result.Status != 1 || !strings.Contains(result.Stderr, want) || !strings.Contains(result.Stderr, "init zsh") || home.Read(".zshrc") != content {
			t.Errorf("%+v", result)
		}
	}
}
