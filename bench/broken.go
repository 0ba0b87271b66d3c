package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"

	"nacre/internal/config"
	"nacre/internal/sqlite"
	"nacre/internal/store/journal"
)

const (
	dataFolder = ".local/share/nacre"
	database   = dataFolder + "/nacre.db"
)

// A fault is something wrong with nacre's store or binary.
type fault struct {
	name string
	// mount, if set, is shell code that puts a disk at $0, for the timed shell alone.
	mount string
	// cause is called once the shell is open. If it gives a way to mend the fault, no run may be lost.
	cause func(h *home) (mend func() error, err error)
}

var faults = []fault{
	{name: "sound", cause: func(*home) (func() error, error) { return func() error { return nil }, nil }},
	{name: "locked", cause: func(h *home) (func() error, error) {
		db, err := sqlite.Open(filepath.Join(h.dir, database))
		if err != nil {
			return nil, err
		}
		db.Exec("BEGIN EXCLUSIVE")
		return db.Close, db.Err()
	}},
	{name: "corrupt", cause: func(h *home) (func() error, error) {
		path := filepath.Join(h.dir, database)
		return func() error { return os.Remove(path) }, os.WriteFile(path, []byte("not a database"), 0o600)
	}},
	{name: "read-only", mount: `mount -t tmpfs -o ro disk "$0"`},
	{name: "full", mount: `mount -t tmpfs -o size=4k,mode=700 disk "$0" && head -c 4096 /dev/zero >"$0/filler"`},
	{name: "binary gone", cause: func(h *home) (func() error, error) { return nil, os.Remove(filepath.Join(h.dir, ours)) }},
}

var complaint = regexp.MustCompile(`(?i).*(nacre|error|denied|no such|not found|no space|read-only).*`)

// measureBroken times the prompt under each fault, and wants it silent.
func measureBroken(b *bench) []*table {
	t := &table{title: "Enter to the next prompt, ms", own: []string{bare}}
	for _, f := range faults {
		t.own = append(t.own, f.name)
	}
	for _, sh := range b.shells {
		log.Printf("%s: timing prompts with a broken store", sh.name)
		trials, checks := map[string]trial{}, map[string]func() error{}
		for _, f := range append(faults, fault{name: bare}) {
			ty, check, err := b.newBrokenTypist(sh, f)
			if trials[f.name], checks[f.name] = failing(err), func() error { return nil }; err == nil {
				trials[f.name], checks[f.name] = ty.timeEnter, check
			}
		}
		r := t.addSummary(sh.name, takeTurns(21, trials), median)
		for name, c := range r.cells {
			r.cells[name] = cell{c.value, cmp.Or(checks[name](), c.err)}
		}
	}
	return []*table{t}
}

// newBrokenTypist also gives the check that ends the typist's work.
func (b *bench) newBrokenTypist(sh shell, f fault) (ty *typist, check func() error, err error) {
	c := *b.nacre()
	c.hooks, c.prepare = f.name != bare, c.runs
	h, err := b.newHome(&c)
	if err != nil {
		return nil, nil, err
	}
	// The only nacre on its PATH is one that may be removed.
	h.environ = append(h.environ, "PATH="+h.dir+":/usr/bin:/bin")
	if f.mount != "" {
		h.launcher = []string{"unshare", "--map-root-user", "--mount", "sh", "-c", f.mount + ` && exec "$@"`, filepath.Join(h.dir, dataFolder)}
	}
	if err := errors.Join(os.Symlink(h.path, filepath.Join(h.dir, ours)), h.configure(sh)); err != nil {
		return nil, nil, err
	}
	ty = &typist{home: h, shell: sh}
	if ty.terminal, err = h.open(sh); err != nil {
		return nil, nil, err
	}
	var mend func() error
	if f.cause != nil {
		if mend, err = f.cause(h); err != nil {
			ty.terminal.Close()
			return nil, nil, err
		}
	}
	return ty, func() error {
		defer journal.ClearFailure(config.Dirs{Data: filepath.Join(h.dir, dataFolder)})
		defer ty.terminal.Close()
		if said := complaint.FindString(ty.terminal.Output()); said != "" {
			return fmt.Errorf("%s printed %q", sh.name, said)
		} else if mend == nil {
			return nil
		}
		return cmp.Or(mend(), eventually(ty.checkStored))
	}, nil
}
