package setup

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"nacre/internal/config"
	"nacre/internal/safefile"
	"nacre/internal/source/shell"
)

// ShellsInUse lists the login shell, and the other installed ones that have a start-up file.
func ShellsInUse() []shell.Shell {
	present := shellsPresent()
	used := slices.DeleteFunc(slices.Clone(present), func(sh shell.Shell) bool {
		return !IsLoginShell(sh) && !slices.ContainsFunc(startupFiles(sh), func(file string) bool { return !missing(file) })
	})
	if len(used) == 0 { // nothing says which one it is
		return present
	}
	return used
}

// shellsPresent lists the shells that are installed, with the user's login shell first.
func shellsPresent() []shell.Shell {
	var present []shell.Shell
	for _, sh := range shell.All() {
		if IsLoginShell(sh) {
			present = slices.Insert(present, 0, sh)
		} else if _, err := exec.LookPath(sh.Name); err == nil {
			present = append(present, sh)
		}
	}
	return present
}

// IsLoginShell reports whether $SHELL names sh.
func IsLoginShell(sh shell.Shell) bool { return filepath.Base(os.Getenv("SHELL")) == sh.Name }

// HookedFiles lists the start-up files that load the hook, by our block or the user's own line.
func HookedFiles(sh shell.Shell) []string {
	return slices.DeleteFunc(startupFiles(sh), func(file string) bool { return !sh.LoadedBy(file) })
}

// FilesToHook lists the files that [InstallShellHook] would change: those with no
// hook, and those whose block names another binary or root.
func FilesToHook(sh shell.Shell, binary string, dirs config.Dirs) []string {
	var files []string
	for _, file := range startupFiles(sh) {
		text, _ := safefile.ReadText(file) // the edit reports one that cannot be read
		if found, ok := findBlock(string(text)); ok && found.line != sh.Loader(binary, dirs) {
			files = append(files, file)
		}
	}
	for _, file := range sh.RCFiles() {
		if !sh.LoadedBy(file) && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// InstallShellHook makes new shells load the hook, and gives the files that it changed.
func InstallShellHook(sh shell.Shell, binary string, dirs config.Dirs) (changed []string, err error) {
	if runtime.GOOS == "windows" {
		return nil, errors.New("shell hooks need Linux, macOS or WSL")
	}
	line := sh.Loader(binary, dirs)
	changed, err = editFiles(FilesToHook(sh, binary, dirs), func(old []byte) ([]byte, error) { return withBlock(old, line) })
	if err != nil {
		err = fmt.Errorf("%w\nto hook %s by hand, add this line:\n%s", err, sh.Name, line)
	}
	return changed, err
}

// UninstallShellHook removes what [InstallShellHook] added, and gives the files that it changed.
func UninstallShellHook(sh shell.Shell) (changed []string, err error) {
	return editFiles(startupFiles(sh), withoutBlock)
}

func editFiles(files []string, change func([]byte) ([]byte, error)) (changed []string, err error) {
	err = withLedger(func(l *ledger) (err error) {
		for _, file := range files {
			did, failure := l.edit(file, change)
			if err = errors.Join(err, failure); did {
				changed = append(changed, file)
			}
			if text, _ := safefile.ReadText(file); !strings.Contains(string(text), blockStart) {
				l.release(file)
			}
		}
		return err
	})
	return changed, err
}

func startupFiles(sh shell.Shell) []string {
	files := sh.RCFiles()
	for _, file := range sh.OtherFiles() {
		if !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

const (
	blockStart = `# nacre: begin ("nacre hook uninstall" removes this block`
	blockEnd   = "# nacre: end"
	// ownsFile tells a file that we made from one that was empty.
	ownsFile = ", and the file if nothing else is in it"
)

// block is our marked lines in an rc file.
type block struct {
	from, to int
	line     string // what is between the marks
	ownsFile bool
}

func findBlock(text string) (block, bool) {
	from := strings.Index(text, blockStart)
	if from < 0 {
		return block{}, false
	}
	header, rest, _ := strings.Cut(text[from:], "\n")
	line, rest, closed := strings.Cut(rest, blockEnd)
	rest = strings.TrimPrefix(strings.TrimPrefix(rest, "\r"), "\n")
	line = strings.TrimSpace(line)
	// Anything but our one line is the user's, and not ours to replace or remove.
	return block{from, len(text) - len(rest), line, strings.Contains(header, ownsFile)}, closed && !strings.Contains(line, "\n")
}

var errBlockEdited = errors.New(`the lines from "# nacre: begin" to "` + blockEnd + `" have been edited; remove them by hand`)

func withBlock(old []byte, line string) ([]byte, error) {
	text := string(old)
	found, ok := findBlock(text)
	switch {
	case !ok && strings.Contains(text, blockStart):
		return nil, errBlockEdited
	case strings.ContainsRune(text, 0):
		return nil, errors.New("it is not UTF-8 text")
	case !ok:
		found = block{from: headerLength(text), to: headerLength(text), ownsFile: old == nil}
	}
	start := blockStart
	if found.ownsFile {
		start += ownsFile
	}
	// A shell reads a CR as part of the line, so ours end in LF whatever the others do.
	return []byte(text[:found.from] + start + ")\n" + line + "\n" + blockEnd + "\n" + text[found.to:]), nil
}

// headerLength covers what works only at the very top: a byte order mark, a #! line or a mode line.
func headerLength(text string) int {
	rest := strings.TrimPrefix(text, "\ufeff")
	first, after, whole := strings.Cut(rest, "\n")
	if whole && (strings.HasPrefix(first, "#!") || strings.HasPrefix(first, "#") && strings.Contains(first, "-*-")) {
		rest = after
	}
	return len(text) - len(rest)
}

func withoutBlock(old []byte) ([]byte, error) {
	text, owned := string(old), false
	for strings.Contains(text, blockStart) {
		found, ok := findBlock(text)
		if !ok {
			return nil, errBlockEdited
		}
		text, owned = text[:found.from]+text[found.to:], owned || found.ownsFile
	}
	if owned && text == "" {
		return nil, errRemoveFile
	}
	return []byte(text), nil
}
