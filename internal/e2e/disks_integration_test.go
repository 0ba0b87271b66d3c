//go:build linux && integration

package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"nacre/internal/store/journal"
	"nacre/internal/testkit"
)

// withOwnMounts runs the test again in a private mount namespace, where its home is a small disk.
func withOwnMounts(t *testing.T, test func(*terminal)) {
	const inside = "TEST_IN_MOUNT_NAMESPACE"
	if t.Parallel(); os.Getenv(inside) == "" {
		testkit.Binary(t)
		if said, err := exec.Command("unshare", "--map-root-user", "--mount", "true").CombinedOutput(); err != nil {
			t.Skipf("no mount namespace: %v %s", err, said)
		}
		cmd := exec.Command("unshare", "--map-root-user", "--mount", os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), inside+"=1")
		if said, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, said)
		}
		return
	}
	term := newTerminal(t)
	term.Check(syscall.Mount("disk", term.Dir, "tmpfs", 0, "size=24m,mode=700"))
	t.Cleanup(func() {
		journal.ClearFailure(term.dirs)
		for syscall.Unmount(term.Dir, syscall.MNT_DETACH) == nil {
			continue
		}
	})
	term.settle()
	test(term)
}

// fill leaves so many bytes of the disk free.
func (term *terminal) fill(free int64) {
	file, err := os.OpenFile(term.Path("ballast"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	term.Check(err)
	defer file.Close()
	if _, err := file.Write(make([]byte, 32<<20)); !errors.Is(err, syscall.ENOSPC) {
		term.T.Fatalf("filling the disk: %v", err)
	}
	info, err := file.Stat()
	term.Check(errors.Join(err, file.Truncate(info.Size()-free)))
}

// expectToCope is what must hold while nothing can be written.
func expectToCope(t *testing.T, term *terminal, says string) {
	t.Helper()
	term.expectThePast()
	connect(t, term.Home).expectThePast()
	expectResult(t, term.Try("run", "--", "sh", "-c", "echo ran; exit 3"), 3, "ran")
	term.Finish(hookStart(term.Home, 1, time.Now(), "lost"))
	expectResult(t, term.Try("doctor"), 1, says)
	for _, args := range []string{"todos add another", "config set output.max_run_mb 2", "pause", "forget --yes --query wombat", "hook install bash"} {
		if result := term.Try(strings.Fields(args)...); result.Status != 1 || !strings.Contains(result.Stderr, "space") && !strings.Contains(result.Stderr, "read-only") {
			t.Errorf("%s: want a failure that names its cause, and got %+v", args, result)
		}
	}
}

func TestAFullDisk(t *testing.T) {
	withOwnMounts(t, func(term *terminal) {
		hookBash(term.Home)
		client, shell := connect(t, term.Home), openBash(term.Home)
		client.expectThePast()
		term.ran("journalled", 0, "waiting\n")
		term.Append(".zsh_history", testkit.ZshLine(epoch+5000, "appended"))
		converse(term.Home, "second", time.Hour).say("user", "unread")
		term.fill(0)
		if shown := shell.Run("echo wor''ks"); !strings.Contains(shown, "works\r") || strings.Contains(shown, "nacre") {
			t.Errorf("the shell showed %q", shown)
		}
		client.expectThePast()
		client.answer("search_history", object{"query": "journalled"}, "| journalled")
		expectToCope(t, term, "the disk is full")

		term.Check(os.Remove(term.Path("ballast")))
		shell.Run("echo re''covered")
		client.await("search_output", object{"terms": "recovered"}, "| echo re")
		term.Run("maintain")
		client.expectThePast()
		client.answer("search_output", object{"terms": "waiting"}, "| journalled")
		client.answer("search_history", object{"query": "appended"}, "| appended")
		client.answer("search_threads", object{"terms": "unread"}, "| unread")
		expectSound(term.Home)
	})
}

func TestAFullDiskWithNothingRunning(t *testing.T) {
	withOwnMounts(t, func(term *terminal) {
		term.ran("journalled", 0, "waiting\n")
		term.fill(0)
		expectToCope(t, term, "the disk is full")
	})
}

func TestADiskThatFillsAtEveryStageOfTheWork(t *testing.T) {
	withOwnMounts(t, func(term *terminal) {
		thread, before, rounds := converse(term.Home, "second", time.Hour), len(exported(term.Home)), 0
		for free := int64(4 << 10); free < 3<<20; free += free / 2 {
			term.Check(os.RemoveAll(term.Path("ballast")))
			for i := range 310 { // enough for a new index
				term.Append(".zsh_history", testkit.ZshLine(epoch+free+int64(i), fmt.Sprint("fill ", free, " ", i)))
			}
			term.ran(fmt.Sprint("print ", free), 0, "filler\n"+randomLines(300))
			term.ran(fmt.Sprint("ssh doomedhost", free), 0, "welcome to doomedhost\n")
			thread.run(fmt.Sprint("delegate ", free), "filler\n"+randomLines(300), 0)
			rounds++
			term.fill(free)
			for _, args := range []string{"maintain", "forget --yes --query doomedhost"} {
				if result := term.Try(strings.Fields(args)...); result.Status != 0 && (result.Status != 1 || !strings.Contains(result.Stderr, "space")) {
					t.Errorf("%s with %d bytes free: %+v", args, free, result)
				}
			}
			wantSaid(term.Home, 0, "docker system tidy", "search system tidy")
		}
		term.Check(os.Remove(term.Path("ballast")))
		term.Run("forget", "--yes", "--query", "doomedhost")
		term.Run("maintain")
		term.expectThePast()
		term.expectErased([]string{"doomedhost"})
		expectSound(term.Home)
		if runs, outputs := len(exported(term.Home)), len(term.found("filler", "--limit=0")); runs != before+312*rounds || outputs != 2*rounds {
			t.Errorf("%d rounds left %d runs and %d outputs", rounds, runs-before, outputs)
		}
	})
}

func TestAReadOnlyHome(t *testing.T) {
	withOwnMounts(t, func(term *terminal) {
		term.ran("journalled", 0, "waiting\n")
		hookBash(term.Home)
		term.Check(syscall.Mount(term.Dir, term.Dir, "", syscall.MS_BIND, ""))
		term.Check(syscall.Mount("", term.Dir, "", syscall.MS_REMOUNT|syscall.MS_BIND|syscall.MS_RDONLY, ""))
		if shown := openBash(term.Home).Run("echo wor''ks"); !strings.Contains(shown, "works\r") || strings.Contains(shown, "nacre") {
			t.Errorf("the shell showed %q", shown)
		}
		wantSaid(term.Home, 0, "journalled", "search journalled")
		expectToCope(t, term, "cannot be written to")

		term.Check(syscall.Unmount(term.Dir, syscall.MNT_DETACH))
		term.Run("maintain")
		wantSaid(term.Home, 0, "journalled", "output search waiting")
		expectSound(term.Home)
	})
}
