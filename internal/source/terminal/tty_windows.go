package terminal

import (
	"errors"
	"os/exec"
)

// Windows has no hooks and no pseudo-terminals here: only [Run] records, through pipes.

// IsStop is never true, as nothing is suspended.
func IsStop(int64) bool { return false }

// Main is for the shell hooks.
func Main([]string, Filer) (int, error) { return 0, errors.ErrUnsupported }

func atTerminal() bool                                 { return false }
func inForeground() bool                               { return true }
func runOnTerminal(*exec.Cmd, recordFunc) (int, error) { return 0, errors.ErrUnsupported }
func shrink()                                          {}
