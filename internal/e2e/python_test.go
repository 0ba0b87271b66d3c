//go:build integration

package e2e

import (
	"os/exec"
	"testing"

	"nacre/internal/testkit"
)

func TestTheOfficialPythonClient(t *testing.T) {
	home := testkit.NewHome(t)
	home.Write(".zsh_history", testkit.ZshLine(epoch, "make deploy"))
	cmd := exec.Command("python3", "testdata/client.py", testkit.Binary(t), "deploy")
	cmd.Env = home.Env
	expectResult(t, home.Finish(cmd), 0, "\n| make deploy\n")
}
