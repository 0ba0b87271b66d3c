//go:build unix

package ptyshell

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestRunWaitsForEachCommand(t *testing.T) {
	for shell, rc := range map[string]string{"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"} {
		t.Run(shell, func(t *testing.T) {
			home := t.TempDir()
			// Without this directory, fish starts a long job to fill it.
			for _, dir := range []string{".config/fish", ".local/share/fish/generated_completions", ".cache/fish/generated_completions"} {
				if err := os.MkdirAll(filepath.Join(home, dir), 0o700); err != nil {
					t.Fatal(err)
				}
			}
			if err := os.WriteFile(filepath.Join(home, rc), []byte(PromptCode(shell)), 0o600); err != nil {
				t.Fatal(err)
			}
			cmd := exec.Command(Find(t, shell))
			cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
			session := Open(t, cmd)
			session.Prompt()
			for _, word := range []string{"one", "two"} {
				if output := session.Run("sleep 0.05; printf '%s-%s' got " + word); !strings.Contains(output, "got-"+word) {
					t.Errorf("output: %q", output)
				}
			}
			session.Send("exit 7\r")
			if status, err := session.Wait(); status != 7 || err != nil {
				t.Errorf("status %d, %v", status, err)
			}
		})
	}
}

func TestQueriesAreAnsweredOnceWhereverReadsSplit(t *testing.T) {
	const output = "a\x1b[6n\x1b[1mb\x1b[c"
	for cut := range len(output) {
		var queries responder
		if got := queries.answer([]byte(output[:cut])) + queries.answer([]byte(output[cut:])); got != "\x1b[1;1R\x1b[?62;22c" {
			t.Errorf("cut at %d: %q", cut, got)
		}
	}
}
