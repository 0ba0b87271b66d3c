// Package notes keeps a project's TODOs and scratchpads, as plain files in its
// .nacre folder that a person may edit.
//
// Text is scrubbed on the way in, and again on the way out. Writers take a lock,
// so two at once lose nothing. No name or symbolic link leads outside the folder,
// which may have come with a cloned repository.
package notes

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"nacre/internal/config"
	"nacre/internal/project"
	"nacre/internal/safefile"
	"nacre/internal/scrub"
	"nacre/internal/timeline"
)

const (
	folderName = ".nacre"
	lockName   = "lock"
	// ignored leaves any other file in the folder free to be committed.
	ignored = "/.gitignore\n/" + lockName + "\n/" + todosName + "\n/" + padsName + "/\n/" + safefile.TempPrefix + "*\n"
)

// Book is one project's notes.
type Book struct {
	project  project.Project
	scrubber *scrub.Scrubber
}

// Open finds the notes of the project that holds dir, or the current directory. It creates nothing.
func Open(dir string, scrubber *scrub.Scrubber) (*Book, error) {
	dir, err := filepath.Abs(config.ExpandHome(dir))
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
		return nil, errors.New("dir is not a directory that exists; give the project's path, or leave it out")
	}
	return &Book{project.Find(dir), scrubber}, nil
}

// Folder says where the files are, or would be, with any secret in the path masked.
func (b *Book) Folder() string {
	return b.scrubber.Name(filepath.Join(b.project.Root, folderName)).String()
}

// folder is an open directory, which no name can lead out of.
type folder struct{ *os.Root }

// openFolder follows names down from top, through no symbolic link.
func openFolder(top string, create bool, names ...string) (folder, error) {
	root, err := os.OpenRoot(top)
	for _, name := range names {
		if err != nil {
			break
		}
		parent := folder{root}
		if create {
			if err = parent.Mkdir(name, safefile.DirMode); errors.Is(err, fs.ErrExist) {
				err = nil
			}
		}
		if err == nil {
			err = parent.check(name, fs.ModeDir)
		}
		if err == nil {
			root, err = parent.OpenRoot(name)
		}
		_ = parent.Close()
	}
	if errors.Is(err, fs.ErrPermission) {
		err = fmt.Errorf("in %s: %w", top, err)
	}
	return folder{root}, err
}

func (f folder) path(name string) string { return filepath.Join(f.Name(), name) }

// check passes a name that does not exist yet.
func (f folder) check(name string, kind fs.FileMode) error {
	info, err := f.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil || info.Mode().Type() == kind:
		return err
	case info.Mode().Type() == fs.ModeSymlink:
		return fmt.Errorf("%s is a symbolic link, which notes never follow; put the real thing in its place, or remove it", f.path(name))
	case kind == fs.ModeDir:
		return fmt.Errorf("%s is not a directory; move it away", f.path(name))
	}
	return fmt.Errorf("%s is not a plain file; move it away", f.path(name))
}

func (f folder) open(name string, flags int) (*os.File, error) {
	if err := f.check(name, 0); err != nil {
		return nil, err
	}
	return f.OpenFile(name, flags, safefile.FileMode)
}

// read gives a file's text, however an editor saved it.
func (f folder) read(name string) (string, error) {
	const largest = 16 << 20
	file, err := f.open(name, os.O_RDONLY)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(safefile.Text(file), largest+1))
	if len(data) > largest {
		return "", fmt.Errorf("%s is over %d MB, too large for a note; shorten it", f.path(name), largest>>20)
	}
	return strings.ReplaceAll(timeline.ValidText(string(data)), "\r\n", "\n"), err
}

// replace writes a file at one stroke. The caller holds the lock.
func (f folder) replace(name string, data []byte) error {
	temporary := safefile.TempPrefix + name
	_ = f.Remove(temporary) // left by a writer that was killed
	file, err := f.open(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, f.Remove(temporary))
	}
	return f.Rename(temporary, name)
}

// write makes the folder if need be, and runs work under its lock.
func (b *Book) write(work func(folder) error) error {
	f, err := openFolder(b.project.Root, true, folderName)
	if err != nil {
		return err
	}
	defer f.Close()
	file, err := f.open(lockName, os.O_RDONLY|os.O_CREATE)
	if err != nil {
		return err
	}
	_ = file.Close()
	lock := flock.New(f.path(lockName), flock.SetFlag(os.O_RDWR))
	defer lock.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	if locked, err := lock.TryLockContext(ctx, 2*time.Millisecond); !locked {
		return fmt.Errorf("cannot lock %s: %w; try again", f.path(lockName), err)
	}
	// One that is there is the user's to change, to commit their TODOs say.
	if _, err := f.Lstat(".gitignore"); errors.Is(err, fs.ErrNotExist) {
		if err := f.replace(".gitignore", []byte(ignored)); err != nil {
			return err
		}
	}
	return work(f)
}

// clean scrubs text that is about to be written.
func (b *Book) clean(text string, longest int) (string, error) {
	switch {
	case strings.TrimSpace(text) == "":
		return "", errors.New("the text is empty")
	case len(text) > longest:
		return "", fmt.Errorf("the text has %d bytes, and the most is %d; shorten or split it", len(text), longest)
	}
	return b.scrubber.Output(timeline.ValidText(text)).String(), nil
}
