//go:build unix

package shell

import "syscall"

// leaveTerminal puts the process out of reach of Ctrl-C and of a closing window.
func leaveTerminal() { _, _ = syscall.Setsid() } // fails only if it has a process group of its own

// isStop reports whether a shell's exit status means that the command was suspended.
func isStop(status int64) bool {
	switch syscall.Signal(status - 128) {
	case syscall.SIGTSTP, syscall.SIGSTOP, syscall.SIGTTIN, syscall.SIGTTOU:
		return true
	default:
		return false
	}
}
