package background

import (
	"syscall"

	"golang.org/x/sys/windows"
)

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP | windows.BELOW_NORMAL_PRIORITY_CLASS,
	}
}

// lowerPriority has nothing left to do: the creation flags set it.
func lowerPriority(int) {}

// LeaveTerminal has nothing to do: whatever starts a recorder here detaches it.
func LeaveTerminal() {}
