//go:build unix

package picker_test

import (
	"strings"
	"testing"

	"nacre/internal/config"
	"nacre/internal/ingest"
	"nacre/internal/testkit"
)

func TestPreviewingAndSearchingOutput(t *testing.T) {
	home := newHome(t, testkit.Object{"command": "psql", "exit": 2}, testkit.Object{"command": "ls"}, testkit.Object{"command": "make", "exit": 0})
	home.Run("config", "enable", "output")
	in := ingest.New(config.Dirs{Config: home.Path(".config/nacre"), Data: home.Path(".local/share/nacre")}, ingest.Finish)
	home.Check(in.Reload())
	home.Check(in.AddOutputs([]ingest.RunOutput{
		{Row: 1, Output: in.Printed("dialling\nconnection refused\x1b[2J\n" + strings.Repeat("waiting\n", 3000))},
		{Row: 3, Output: in.Printed("refused a connection\nb\nc\nd\nbuilt it\n")},
	}))
	home.Check(in.Close())
	w := openWindow(home)
	w.wantScreen(`make\n +3 │ c\n +4 │ d\n +5 │ built it`)
	w.press("Up", "C-v")
	w.wantScreen(`was not captured`)
	w.press("C-v", "C-s", "connection refused")
	w.wantScreen(`in output.* 1/2\n.*1 │ refused a connection`)
	w.press("C-a", `"`)
	w.wantScreen(`in output.* 1/1\n.*psql\n +2 │ connection refused␛\[2J`)
	w.press("C-v")
	w.wantScreen(`1 │ dialling\n> +2 │ connection refused.*3 │ waiting`)
	w.press("Enter")
	w.wantChoice("psql")
}
