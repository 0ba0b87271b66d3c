//go:build integration && linux

package realagent

import (
	"fmt"
	"os/exec"
	"strings"

	"nacre/internal/testkit"
	"nacre/internal/testkit/ptyshell"
)

// TrustHooks answers Codex's question about new hooks, as its user would.
func (s Session) TrustHooks() {
	const settings = ".codex/config.toml"
	s.home.Append(settings, fmt.Sprintf("\n[projects.%q]\ntrust_level = \"trusted\"\n", s.home.Path("project")))
	cmd := exec.Command(s.program, "--no-daemon")
	cmd.Dir, cmd.Env = s.home.Path("project"), s.env
	screen := ptyshell.Open(s.home.T, cmd)
	defer screen.Close()
	screen.WaitFor("confirm")
	testkit.Eventually(s.home.T, "Codex to note the trust", func() bool {
		screen.Send("2\r") // it drops keys that come just after a question
		return strings.Contains(s.home.Read(settings), "trusted_hash")
	})
}
