package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// patience is how long one command may take: several times the slowest import.
const patience = 20 * time.Minute

// A home is a throwaway home directory for one contender, and its whole environment.
type home struct {
	*contender
	dir     string
	environ []string
	// launcher, if set, is the command that starts its shells.
	launcher []string
}

func (b *bench) newHome(c *contender) (*home, error) {
	dir, err := os.MkdirTemp(b.dir, "")
	if err != nil {
		return nil, err
	}
	h := b.homeAt(c, dir)
	for name, content := range c.files {
		if err := h.add(name, []byte(content)); err != nil {
			return nil, err
		}
	}
	if c.prepare != nil {
		_, err = h.run(c.prepare...)
	}
	return h, err
}

func (b *bench) homeAt(c *contender, dir string) *home {
	path := filepath.Join(b.dir, "bin") + string(filepath.ListSeparator) + os.Getenv("PATH")
	return &home{contender: c, dir: dir, environ: append([]string{
		"HOME=" + dir, "TMPDIR=" + dir, "XDG_RUNTIME_DIR=" + dir, "PATH=" + path, "TMUX_TMPDIR=" + dir, "LANG=C.UTF-8", "TZ=UTC",
	}, c.env...)}
}

// add appends to a file in the home, making it if need be.
func (h *home) add(name string, content []byte) error {
	path := filepath.Join(h.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

func (h *home) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, h.path, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = h.dir, h.environ, new(bytes.Buffer)
	return cmd
}

// run runs the contender, which must succeed, and gives its standard output.
func (h *home) run(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := h.command(ctx, args...)
	out, err := cmd.Output()
	return string(out), explain(cmd, err)
}

// timeRun times a command whose output must answer q.
func (h *home) timeRun(q query, args ...string) (time.Duration, error) {
	start := time.Now()
	answer, err := h.run(args...)
	return time.Since(start), cmp.Or(err, q.check(answer))
}

// explain adds to an error which command failed and what it said.
func explain(cmd *exec.Cmd, err error) error {
	if err == nil {
		return nil
	}
	line := strings.Join(append([]string{filepath.Base(cmd.Path)}, cmd.Args[1:]...), " ")
	return fmt.Errorf("`%s`: %w: %s", line, err, cmd.Stderr)
}

// startDaemon returns once the contender's daemon, if it has one, is ready.
func (h *home) startDaemon() (stop func(), err error) {
	if h.daemon == nil {
		return func() {}, nil
	}
	ctx, cancel := context.WithCancel(context.Background())
	cmd := h.command(ctx, h.daemon...)
	err = cmd.Start()
	stop = func() {
		cancel()
		_ = cmd.Wait() // it was killed
	}
	if err == nil {
		err = eventually(func() error {
			status, err := h.run(h.health...)
			if err == nil && !strings.Contains(oneLine(status), h.healthy) {
				return fmt.Errorf("the daemon is not ready: %s", status)
			}
			return err
		})
	}
	if err != nil {
		stop()
	}
	return stop, err
}

// eventually gives a check ten seconds to pass.
func eventually(check func() error) error {
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(100 * time.Millisecond) {
		if err := check(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

// finishWork waits for what the contender does in the background, which would
// otherwise slow whoever is timed next.
func (h *home) finishWork() error {
	if h.settle == nil {
		return nil
	}
	_, err := h.run(h.settle...)
	return err
}

// megabytesOnDisk adds up the files of the contender's store and indexes.
func (h *home) megabytesOnDisk() (total float64, err error) {
	for _, dir := range h.data {
		size, failed := megabytesIn(filepath.Join(h.dir, dir))
		total, err = total+size, cmp.Or(err, failed)
	}
	return total, err
}

func megabytesIn(dir string) (total float64, err error) {
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			total += float64(info.Size()) / 1e6
		}
		return err
	})
	return total, err
}
