//go:build unix

package assistant

import (
	"fmt"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// runAlone runs a command in a session of its own, which has no terminal, and then kills what is left of its group.
func runAlone(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return unix.Kill(-cmd.Process.Pid, unix.SIGKILL) }
	if err := cmd.Start(); err != nil {
		return err
	}
	err := cmd.Wait()
	_ = cmd.Cancel() // usually nothing is left
	return err
}

// changeStamp differs after any write. Unlike the time of modification, no archive can set it.
func changeStamp(path string) string {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	return fmt.Sprint(stat.Ino, stat.Size, stat.Ctim.Nano(), err)
}
