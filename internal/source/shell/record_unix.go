//go:build unix

package shell

import "syscall"

// leaveTerminal puts the process out of reach of Ctrl-C and of a closing window.
func leaveTerminal() { _, _ = syscall.Setsid() } // fails only if it has a process group of its own
