//go:build unix

package shell_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"nacre/internal/testkit"
)

// exported gives the stored runs, each written "STATUS COMMAND", in order of text.
func (u *user) exported() []string {
	var runs []string
	for _, run := range u.JSON("export") {
		runs = append(runs, fmt.Sprint(run["exit"], " ", run["command"]))
	}
	slices.Sort(runs)
	return runs
}

func TestTheHistoryFileAddsNothingToWhatTheHookSaw(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		u.Write(".config/nacre/config.toml", "[history]\nignore_dirs = ['~/private']\n")
		u.Write("private/file", "")
		s := u.open()
		u.typeLines(s, "false", "false", " echo hush", "cd private", "echo hush", "cd", "true")
		s.Send("exit\r")
		_, err := s.Wait()
		u.Check(err)
		u.want(append([]string{"1 false", "1 false"}, append(slices.Repeat([]string{"hidden"}, u.spaceTombstones()),
			"0 cd private", "hidden", "hidden", "0 true", u.pick("? exit", "? exit", "0 exit"))...)...)

		want := []string{"0 cd private", "0 true", "1 false", "1 false", u.pick("<nil> exit", "<nil> exit", "0 exit")}
		slices.Sort(want)
		if got := u.exported(); !slices.Equal(got, want) {
			t.Errorf("exported %q", got)
		}
		if files := u.FilesHolding("hush"); files != nil {
			t.Errorf("hidden text is in %s", files)
		}
	})
}

// spaceTombstones is how many a space-led line leaves: bash-preexec has such lines saved.
func (u *user) spaceTombstones() int {
	if u.name == "bash-preexec" {
		return 1
	}
	return 0
}

func TestRunsMadeWhileTheDatabaseIsDamagedAreKept(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		u.Run("export")
		databases, _ := filepath.Glob(u.Path(".local/share/nacre/*.db"))
		if len(databases) == 0 {
			t.Fatal("there is no database")
		}
		u.Check(os.WriteFile(databases[0], []byte("not a database"), 0o600))
		u.wantQuiet(u.typeLines(u.open(), "false"))
		u.want("1 false")
		u.Check(os.Remove(databases[0]))
		testkit.Eventually(t, "the run", func() bool { return slices.Equal(u.exported(), []string{"1 false"}) })
	}, "zsh")
}
