package assistant

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"nacre/internal/config"
	"nacre/internal/privacy"
	"nacre/internal/project"
	"nacre/internal/safefile"
	"nacre/internal/scrub"
	"nacre/internal/visible"
)

// Document is a TERMINAL.md or a SKILL.md, as it was when it was read. What the
// user is shown, what is approved and what runs all come from that one reading.
type Document struct {
	Path     string
	Approved bool // its commands may run

	own    bool // it is in the user's own settings
	text   string
	pieces []piece
	// The approval is a file that holds the fingerprint.
	approval, fingerprint string
}

// Commands lists the substitutions.
func (d *Document) Commands() (commands []string) {
	for _, p := range d.pieces {
		if p.isCommand {
			commands = append(commands, p.text)
		}
	}
	return commands
}

// Pending reports whether the document has commands that wait for approval.
func (d *Document) Pending() bool { return !d.Approved && len(d.Commands()) > 0 }

// Approve lets the commands run, until the file changes or moves.
func (d *Document) Approve() error {
	d.Approved = true
	return safefile.Write(d.approval, []byte(d.fingerprint))
}

// Revoke takes an approval back, and says whether there was one.
func (d *Document) Revoke() (bool, error) {
	if d.approval == "" {
		return false, nil
	}
	err := os.Remove(d.approval)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// finder reads documents, and notes those that it cannot use.
type finder struct {
	dirs     config.Dirs
	scrubber *scrub.Scrubber
	seen     map[string]bool // real paths
	warnings []string
}

// read gives nil for a file that is missing, unusable or already read. A project's file names
// the tree that it must lie in: a link that led elsewhere would send any file to the model unasked.
func (f *finder) read(path, tree string) *Document {
	target, err := filepath.EvalSymlinks(path)
	if _, missing := os.Lstat(path); missing != nil || f.seen[target] {
		return nil
	}
	d := &Document{Path: path, own: tree == ""}
	top, _ := filepath.EvalSymlinks(tree)
	if err == nil && !d.own && (!project.Within(target, top) || privacy.HoldsSecrets(target) || project.Within(target, filepath.Join(top, ".git"))) {
		err = errors.New("it links to " + visible.Path(target) + ", which is not one of its project's documents")
	}
	if err == nil {
		d.text, _, err = readText(target)
	}
	if err != nil {
		f.warnings = append(f.warnings, fmt.Sprintf("%s is left out: %v", visible.Path(path), err))
		return nil
	}
	f.seen[target], d.pieces = true, pieces(d.text)
	if d.Approved = d.own; !d.own && strings.Contains(d.text, "!") {
		f.checkApproval(d, target)
	}
	return d
}

// checkApproval keeps no hash that would confirm a guess at a secret. If the file
// holds one, the time of its last change stands in for the masked text.
func (f *finder) checkApproval(d *Document, target string) {
	masked := f.scrubber.Output(d.text).String()
	if masked != d.text {
		masked += changeStamp(target)
	}
	folder, _ := filepath.EvalSymlinks(filepath.Dir(d.Path))
	name := f.scrubber.Name(filepath.Join(folder, filepath.Base(d.Path))).String()
	d.approval = filepath.Join(f.dirs.Data, "allowed", fmt.Sprintf("%x", sha256.Sum256([]byte(name))))
	d.fingerprint = fmt.Sprintf("%x\n", sha256.Sum256([]byte(masked)))
	approved, _ := os.ReadFile(d.approval)
	d.Approved = string(approved) == d.fingerprint
}
