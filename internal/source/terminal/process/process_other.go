//go:build !linux && !darwin

package process

import "time"

// Find knows no process on this system.
func Find(int) (Process, bool) { return Process{}, false }

// Started knows no process on this system.
func (Process) Started() time.Time { return time.Time{} }

// All knows no process on this system.
func All() []Process { return nil }

// StartOf knows no process on this system.
func StartOf(int) Start { return Start{} }

// Ports knows no process on this system.
func Ports([]Process) []int { return nil }

// Uncollected knows no exit status on this system.
func Uncollected(int) (status int, ok bool) { return 0, false }
