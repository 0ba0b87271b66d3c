package capture

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"nacre/internal/config"
	"nacre/internal/safefile"
	"nacre/internal/scrub"
	"nacre/internal/timeline"
)

// List gives the runs that have a capture, finished or not.
func List(dirs config.Dirs) ([]timeline.ID, error) {
	entries, err := names(Dir(dirs))
	var runs []timeline.ID
	for _, name := range entries {
		if run, ok := parseID(name); ok {
			runs = append(runs, run)
		}
	}
	return runs, err
}

// Finished gives the runs whose capture will grow no more, since the command
// ended or the recorder was killed.
func Finished(dirs config.Dirs) ([]timeline.ID, error) {
	runs, err := List(dirs)
	var finished []timeline.ID
	for _, run := range runs {
		// The state is written only once the lock is held.
		dir := runDir(dirs, run)
		if _, err := os.Stat(filepath.Join(dir, stateName)); err == nil && !claimed(dir) {
			finished = append(finished, run)
		} else if err != nil && olderThan(dir, time.Hour) {
			_ = removeDir(dir) // its recorder was killed before it wrote anything
		}
	}
	return finished, err
}

func olderThan(path string, age time.Duration) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()).Abs() > age
}

// Remove deletes a run's capture, once the lasting store has it. Its pane keeps the last lines.
// The state goes first: what a kill leaves must not pass for the whole output, and replace it.
func Remove(dirs config.Dirs, run timeline.ID) error {
	_ = os.Remove(filepath.Join(runDir(dirs, run), stateName)) // removeDir meets any fault again
	return removeDir(runDir(dirs, run))
}

// removeDir tries again if a recorder added a file just as the directory was emptied.
func removeDir(dir string) (err error) {
	for range 100 {
		if err = os.RemoveAll(dir); err == nil {
			break
		}
	}
	return err
}

// Purge erases the runs for which doomed is true from every capture and pane.
// A recorder that is still running one of them writes no more of it.
func Purge(dirs config.Dirs, doomed func(timeline.ID) bool) error {
	runs, err := List(dirs)
	for _, run := range runs {
		if doomed(run) {
			err = errors.Join(err, Remove(dirs, run))
		}
	}
	// This comes second: a recorder that writes to its pane then looks whether the capture is still there.
	panes, listErr := names(panesDir(dirs))
	for _, pane := range panes {
		dir := filepath.Join(panesDir(dirs), pane)
		files, _ := names(dir) // the pane may just have been swept away
		for _, name := range files {
			run, ok := parseID(strings.TrimSuffix(strings.TrimPrefix(name, safefile.TempPrefix), entrySuffix))
			if ok && doomed(run) {
				err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)))
			}
		}
	}
	return errors.Join(err, listErr)
}

// PurgeDirs takes some directories out of the panes. A recorder that is still running names the one that it is in.
func PurgeDirs(dirs config.Dirs, doomed func(dir string) bool) error {
	ids, err := names(panesDir(dirs))
	for _, id := range ids {
		if pane, ok := ReadPane(dirs, id); ok && !pane.Held && pane.Dir != "" && doomed(pane.Dir) {
			err = errors.Join(err, dropDir(dirs, id))
		}
	}
	return err
}

func dropDir(dirs config.Dirs, id string) error {
	writer, err := OpenPane(dirs, id)
	if err != nil {
		return err
	}
	defer writer.Close()
	pane, ok := ReadPane(dirs, id) // a hook may just have written it
	if pane.Dir = ""; !ok {
		return nil
	}
	return replace(filepath.Join(PaneDir(dirs, id), stateName), pane.Pane)
}

// PurgeUnmasked takes out of the panes each command of which a scrubber would mask more, unless its recorder is still writing it.
func PurgeUnmasked(dirs config.Dirs, scrubber *scrub.Scrubber) error {
	panes, err := names(panesDir(dirs))
	for _, pane := range panes {
		for _, e := range Entries(dirs, pane) {
			masked := scrubber.Command(e.Command).String() == e.Command && scrubber.Output(e.Lines.Text).String() == e.Lines.Text
			if !masked && !claimed(runDir(dirs, e.Run)) {
				err = errors.Join(err, os.RemoveAll(entryFile(dirs, pane, e.Run)))
			}
		}
	}
	return err
}
