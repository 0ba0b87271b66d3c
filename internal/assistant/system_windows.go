package assistant

import (
	"os/exec"

	"nacre/internal/source/histfile"
)

func runAlone(cmd *exec.Cmd) error { return cmd.Run() }

// changeStamp differs after a write.
func changeStamp(path string) string {
	stamp, _ := histfile.Stamp(path)
	return stamp
}
