//go:build unix

package shell_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"nacre/internal/store/journal"
	"nacre/internal/testkit"
)

// record does what a hook does at the start of a run.
func record(u *user, time, input string) testkit.Result {
	cmd := u.Command("record", "", "bash", "session", time, "start", time)
	cmd.Stdin = strings.NewReader(input)
	return u.Finish(cmd)
}

func TestRecordTakesAnyDecimalMarkAndAnyBytes(t *testing.T) {
	u := &user{Home: testkit.NewHome(t)}
	record(u, "1700000000,250000", "/\x00\x00echo \xff\x00tail\x00")
	record(u, "1700000001.5", "/\x00\x00true\x00")
	runs := u.want("? echo \ufffd\x00tail", "? true")
	if runs[0].Start.Value != 1700000000250 || runs[1].Start.Value != 1700000001500 {
		t.Errorf("starts: %v, %v", runs[0].Start, runs[1].Start)
	}
}

func TestRecordRefusesInputThatWasCutShort(t *testing.T) {
	u := &user{Home: testkit.NewHome(t)}
	if result := record(u, "1", "/\x00\x00echo half"); result.Status != 1 || u.FilesHolding("half") != nil {
		t.Errorf("%+v", result)
	}
}

func TestAPausedRunIsHidden(t *testing.T) {
	u := &user{Home: testkit.NewHome(t)}
	u.Write(".local/share/nacre/pauses.json", `[{"from": 1700000001000, "until": 1700000002000}]`)
	record(u, "1700000001.5", "/\x00\x00echo hush\x00")
	record(u, "1700000002.5", "/\x00\x00true\x00")
	u.want("hidden", "? true")
}

func TestAHiddenLineIsNotInItsPaneWhileItRuns(t *testing.T) {
	u := &user{Home: testkit.NewHome(t)}
	u.Env = append(u.Env, fmt.Sprint("NACRE_SHELL=", os.Getpid()))
	for i, line := range []string{"echo shown", " echo hush", "# hush", "\t# hush\n\n# more"} {
		record(u, fmt.Sprint(1700000000+i), "/\x00\x00"+line+"\x00")
		if shown := strings.Contains(u.Run("panes"), "echo shown"); shown != (i == 0) || u.FilesHolding("hush") != nil {
			t.Errorf("after %q: shown is %v, and %s hold hidden text", line, shown, u.FilesHolding("hush"))
		}
	}
}

func TestAsRootInAnotherUsersHome(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can act as another user")
	}
	const owner = 54321
	u := &user{Home: testkit.NewHome(t)}
	u.Check(os.Chmod(filepath.Dir(u.Dir), 0o755))
	u.Check(os.Chown(u.Dir, owner, owner))
	record(u, "1", "/\x00\x00true\x00")
	u.want("? true")
	u.Check(filepath.Walk(u.Dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Sys().(*syscall.Stat_t).Uid != owner {
			t.Errorf("%s is root's", path)
		}
		return err
	}))

	// The note of a failure has to go elsewhere when the whole store is read-only.
	u.Check(os.Chmod(journal.Dir(u.dirs()), 0o500))
	u.Check(os.Chmod(u.dirs().Data, 0o500))
	record(u, "2", "/\x00\x00true\x00")
	if _, cause, _ := journal.Failure(u.dirs()); cause != string(journal.NotWritable) {
		t.Errorf("cause: %q", cause)
	}
	u.Check(os.Chmod(journal.Dir(u.dirs()), 0o700))
	record(u, "3", "/\x00\x00true\x00")
	if _, cause, failing := journal.Failure(u.dirs()); failing {
		t.Errorf("still failing: %s", cause)
	}
}
