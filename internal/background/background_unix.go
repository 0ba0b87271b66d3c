//go:build unix

package background

import "syscall"

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// lowerPriority names the process group, since on Linux a pid covers one thread.
func lowerPriority(pid int) { _ = syscall.Setpriority(syscall.PRIO_PGRP, pid, 10) }

// LeaveTerminal puts this process out of reach of Ctrl-C and of a closing window.
func LeaveTerminal() { _, _ = syscall.Setsid() } // fails only if it has a process group of its own
