// Package project tells which git project a directory belongs to, by reading
// git's files rather than running it.
package project

import (
	"os"
	"path/filepath"
	"strings"
)

// Project is a git repository with all its worktrees, or a directory outside any.
type Project struct {
	Root     string // the main worktree: the same for every worktree of a repository
	Worktree string // the top of the worktree that was asked about
	gitDir   string // that worktree's own git directory; empty outside a repository
	common   string // the git directory that the worktrees share
}

// Find gives the project that holds dir, which must be absolute.
func Find(dir string) Project {
	for top := dir; ; top = filepath.Dir(top) {
		if gitDir := gitDirOf(top); gitDir != "" {
			found := Project{Root: top, Worktree: top, gitDir: gitDir, common: gitDir}
			if common := firstLine(gitDir, "commondir"); common != "" {
				found.common = resolve(gitDir, common)
				found.Root = strings.TrimSuffix(found.common, string(filepath.Separator)+".git")
			}
			return found
		}
		if top == filepath.Dir(top) {
			return Project{Root: dir, Worktree: dir}
		}
	}
}

func gitDirOf(top string) string {
	path := filepath.Join(top, ".git")
	if info, err := os.Stat(path); err != nil {
		return ""
	} else if info.IsDir() {
		return path
	}
	if target, ok := strings.CutPrefix(firstLine(path), "gitdir: "); ok {
		return resolve(top, target)
	}
	return ""
}

// IsRepository is false for a plain directory.
func (p Project) IsRepository() bool { return p.gitDir != "" }

// Worktrees lists the top directories that make up the project.
func (p Project) Worktrees() []string {
	tops := []string{p.Root, p.Worktree}
	if !p.IsRepository() {
		return tops
	}
	linked, _ := os.ReadDir(filepath.Join(p.common, "worktrees"))
	for _, entry := range linked {
		dir := filepath.Join(p.common, "worktrees", entry.Name())
		if gitFile := firstLine(dir, "gitdir"); gitFile != "" {
			tops = append(tops, filepath.Dir(resolve(dir, gitFile)))
		}
	}
	return tops
}

// Head gives the current branch and commit; each is empty if there is none.
func (p Project) Head() (branch, commit string) {
	if !p.IsRepository() {
		return "", ""
	}
	head := firstLine(p.gitDir, "HEAD")
	ref, symbolic := strings.CutPrefix(head, "ref: ")
	if !symbolic {
		return "", objectName(head)
	}
	branch, ok := strings.CutPrefix(ref, "refs/heads/")
	if !ok || branch == ".invalid" || !filepath.IsLocal(ref) { // .invalid stands in for a reftable's HEAD
		return "", ""
	}
	if commit = firstLine(p.common, ref); commit != "" {
		return branch, objectName(commit)
	}
	for line := range strings.Lines(read(p.common, "packed-refs")) {
		if commit, ok := strings.CutSuffix(strings.TrimSpace(line), " "+ref); ok {
			return branch, objectName(commit)
		}
	}
	return branch, ""
}

// Within reports whether path is dir or lies below it.
func Within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimRight(dir, `/\`))
	return ok && path != "" && (rest == "" || os.IsPathSeparator(rest[0]))
}

func objectName(text string) string {
	if (len(text) != 40 && len(text) != 64) || strings.Trim(text, "0123456789abcdef") != "" {
		return ""
	}
	return text
}

func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

func firstLine(parts ...string) string {
	line, _, _ := strings.Cut(read(parts...), "\n")
	return strings.TrimSpace(line)
}

// read takes only regular files of a sane size: an unpacked archive can hold a pipe named HEAD.
func read(parts ...string) string {
	path := filepath.Join(parts...)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 64<<20 {
		return ""
	}
	data, _ := os.ReadFile(path)
	return string(data)
}
