package assistant

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"nacre/internal/config"
	"nacre/internal/engine"
	"nacre/internal/project"
	"nacre/internal/scrub"
	"nacre/internal/visible"
)

const fileName = "TERMINAL.md"

// library is the documents that apply in a directory, and what their commands printed.
type library struct {
	files    []*Document // the global one first, the nearest last
	skills   []*skill
	warnings []string

	life       context.Context // of the substitutions
	expansions map[use]*expansion
	asked      map[*Document]bool
}

// use is a document with the arguments that it was given.
type use struct {
	document  *Document
	arguments string
}

type expansion struct {
	done     chan struct{}
	text     string
	failures []string
}

// globalFolders are ours and then Atuin's.
func globalFolders(dirs config.Dirs) []string {
	if home := os.Getenv("ATUIN_HOME"); filepath.IsAbs(home) {
		return []string{dirs.Config, home}
	}
	return []string{dirs.Config, config.Home(".atuin"), filepath.Join(config.XDGConfig(), "atuin")}
}

func findLibrary(dirs config.Dirs, scrubber *scrub.Scrubber, dir string) *library {
	f := &finder{dirs: dirs, scrubber: scrubber, seen: map[string]bool{}}
	l := &library{expansions: map[use]*expansion{}, asked: map[*Document]bool{}}
	add := func(d *Document) {
		if d != nil && !isBlank(d.text) {
			l.files = append(l.files, d)
		}
	}
	// Each global file is read, so that the walk does not take one for a project's.
	for _, folder := range globalFolders(dirs) {
		add(f.read(filepath.Join(folder, fileName), ""))
	}
	l.files = l.files[:min(len(l.files), 1)]
	ancestors := []string{dir}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		ancestors = append(ancestors, filepath.Dir(dir))
	}
	for _, ancestor := range slices.Backward(ancestors) {
		tree := project.Find(ancestor).Worktree
		for _, folder := range []string{"", ".atuin", ".nacre"} {
			add(f.read(filepath.Join(ancestor, folder, fileName), tree))
		}
	}
	l.skills = f.skills(project.Find(ancestors[0]).Worktree)
	l.warnings = f.warnings
	return l
}

// Documents lists the TERMINAL.md files and the skills that apply in the current directory, and says which cannot be used.
func Documents(dirs config.Dirs) (documents []*Document, warnings []string, err error) {
	settings, err := config.Load(dirs)
	if err != nil {
		return nil, nil, err
	}
	scrubber, err := scrub.New(scrub.Rules(settings.Scrub))
	if err != nil {
		return nil, nil, err
	}
	dir, err := os.Getwd()
	if err != nil {
		return nil, nil, err
	}
	l := findLibrary(dirs, scrubber, dir)
	for _, skill := range l.skills {
		l.files = append(l.files, skill.Document)
	}
	return l.files, l.warnings, nil
}

// load finds the documents, and starts the substitutions that need no asking.
func (s *Session) load(life context.Context) *library {
	l := findLibrary(s.env.Dirs, s.scrubber, s.dir)
	l.life = life
	for i, file := range l.files {
		if engine.SendsFile(i, len(l.files)) && !file.Pending() {
			s.start(l, use{document: file})
		}
	}
	return l
}

// start expands a document once.
func (s *Session) start(l *library, u use) *expansion {
	if l.expansions[u] == nil {
		e := &expansion{done: make(chan struct{})}
		l.expansions[u] = e
		s.running.Go(func() {
			defer close(e.done)
			e.text, e.failures = s.expand(l.life, u)
		})
	}
	return l.expansions[u]
}

// approveAndStart first asks about commands that the user has not seen, once.
func (s *Session) approveAndStart(ctx context.Context, u use, user User) *expansion {
	l, d := s.library(), u.document
	if d.Pending() && !l.asked[d] {
		path, commands := visible.Path(d.Path), d.Commands()
		switch {
		case user.Agree(ctx, fmt.Sprintf("Let %s run %s, now and until it changes?", path, visible.Count(len(commands), "command")), commands):
			if err := d.Approve(); err != nil {
				s.warn(user, "the approval cannot be kept: "+err.Error())
			}
		case ctx.Err() != nil:
			return &expansion{} // it never ends, and waiting for it gives the context's error
		default:
			s.warn(user, path+" is sent without its commands; to see and approve them, run: nacre allow")
		}
		l.asked[d] = true
	}
	return s.start(l, u)
}

func (s *Session) wait(ctx context.Context, e *expansion, user User) (string, error) {
	select {
	case <-e.done:
		s.warn(user, e.failures...)
		return e.text, nil
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

// instructions gives the TERMINAL.md files. One that the engine will leave out, and say so, runs nothing.
func (s *Session) instructions(ctx context.Context, user User) (files []engine.File, err error) {
	user.Await(fileName)
	l := s.library()
	s.warn(user, l.warnings...)
	expansions := map[int]*expansion{}
	for i, file := range l.files {
		files = append(files, engine.File{Path: visible.Path(file.Path), Text: notApproved})
		if engine.SendsFile(i, len(l.files)) && ctx.Err() == nil {
			expansions[i] = s.approveAndStart(ctx, use{document: file}, user)
		}
	}
	for i := range files {
		if e := expansions[i]; e != nil && err == nil {
			files[i].Text, err = s.wait(ctx, e, user)
			if isBlank(files[i].Text) { // it must keep its place among those that are sent
				files[i].Text = "(empty)"
			}
		}
	}
	if err == nil {
		err = context.Cause(ctx)
	}
	return files, err
}
