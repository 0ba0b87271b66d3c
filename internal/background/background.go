// Package background starts the detached "nacre maintain" that does long work.
package background

import (
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gofrs/flock"

	"nacre/internal/config"
	"nacre/internal/safefile"
)

// Flag tells maintain that nobody is waiting for it.
const Flag = "background"

// Lock is held by the detached maintainer for as long as it runs.
func Lock(dirs config.Dirs) *flock.Flock {
	return flock.New(filepath.Join(dirs.Data, "maintain.lock"), flock.SetPermissions(safefile.FileMode))
}

// binary is this one, or its successor once an upgrade has removed it from under a server.
func binary() (string, error) {
	self, err := os.Executable()
	if _, gone := os.Stat(self); gone == nil {
		return self, err
	}
	if self, err = exec.LookPath(os.Args[0]); err != nil {
		return "", err
	}
	return filepath.Abs(self)
}

// Maintain starts a maintainer unless one is running, and does not wait for it.
func Maintain(dirs config.Dirs) error {
	lock := Lock(dirs)
	if free, err := lock.TryLock(); !free {
		return err
	}
	if err := lock.Unlock(); err != nil {
		return err
	}
	self, err := binary()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, "maintain", "--"+Flag, "--root="+dirs.Root)
	cmd.Dir = filepath.VolumeName(self) + string(filepath.Separator) // keeps no mount busy
	cmd.SysProcAttr = detached()
	if err := cmd.Start(); err != nil {
		return err
	}
	lowerPriority(cmd.Process.Pid)
	go cmd.Wait() //nolint:errcheck // only reaps it: its results are in the store
	return nil
}
