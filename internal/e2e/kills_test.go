//go:build unix

package e2e

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"nacre/internal/testkit"
	"nacre/internal/testkit/tinymodel"
)

// everythingOn turns on every feature that stores something, and opens no store.
func everythingOn(home *testkit.Home) {
	home.Write(".config/nacre/config.toml", fmt.Sprintf("[output]\nenabled = true\n[threads]\nenabled = true\n[semantic]\nenabled = true\nmodel = %q\ntldr = %q\n",
		tinymodel.Write(home, "model", tinymodel.Quiet(1)), home.Write("tldr.zip", tinymodel.Pages())))
}

func expectSound(home *testkit.Home) {
	home.T.Helper()
	for _, file := range []string{database, bulkDatabase} {
		if findings := query(home, file, "PRAGMA integrity_check", "PRAGMA foreign_key_check"); len(findings) != 1 || findings[0] != "ok" {
			home.T.Errorf("%s: %q", file, findings)
		}
	}
}

// hookStart is what a shell's hook runs before a command.
func hookStart(home *testkit.Home, number int, at time.Time, command string) *exec.Cmd {
	cmd := home.Command("record", "", "zsh", "session", fmt.Sprint(number), "start", fmt.Sprintf("%.3f", float64(at.UnixMilli())/1000))
	cmd.Stdin = strings.NewReader("/app\x00\x00" + command + "\x00")
	return cmd
}

func hookEnd(home *testkit.Home, number int, at time.Time) *exec.Cmd {
	return home.Command("record", "", "zsh", "session", fmt.Sprint(number), "end", fmt.Sprint(at.Unix()), "7")
}

// A killer runs one kind of process over and over, and kills it at any moment of its usual life.
type killer struct {
	t      *testing.T
	random *rand.Rand
	life   time.Duration
	left   int
}

// survives reports whether the process did all of its job.
func (k *killer) survives(cmd *exec.Cmd) bool {
	var said bytes.Buffer
	cmd.Stderr = &said
	if err := cmd.Start(); err != nil {
		k.t.Fatal(err)
	}
	began := time.Now()
	if k.left > 0 {
		defer time.AfterFunc(time.Duration(k.random.Float64()*1.5*float64(k.life)), func() { _ = cmd.Process.Kill() }).Stop()
	}
	switch err := cmd.Wait(); {
	case err == nil:
		k.life = time.Since(began)
		return true
	case !cmd.ProcessState.Exited():
		k.left, k.life = k.left-1, k.life+k.life/2
	case !strings.Contains(said.String(), "another process") && !strings.Contains(said.String(), "another nacre process"):
		k.t.Fatalf("%q failed by itself: %v\n%s", cmd.Args[1:], err, &said)
	}
	return false
}

// insist repeats a command, as its user would, until it has done its job.
func (k *killer) insist(home *testkit.Home, args ...string) {
	for done := false; !done; {
		done = k.survives(home.Command(args...))
	}
}

// A fate is what must be on record of a command.
type fate struct {
	maybe  bool // its recorder was killed, so it may be missing, or have only the start of its output
	exit   any
	output string
}

// A siege is one home in which every kind of writer is killed while the others work.
type siege struct {
	*terminal
	thread *conversation
	fates  sync.Map
}

func (s *siege) importFile(k *killer, n int) {
	var lines strings.Builder
	for i := range 150 {
		command := fmt.Sprintf("imported %d part %d", n, i)
		s.fates.Store(command, fate{})
		lines.WriteString(testkit.ZshLine(epoch+int64(n*1000+i/3), command))
	}
	k.insist(s.Home, "import", "--format", "zsh", s.Write(fmt.Sprint("old/", n), lines.String()))
}

func (s *siege) record(k *killer, n int) {
	command, now := fmt.Sprint("hooked ", n), time.Now()
	want := fate{maybe: !k.survives(hookStart(s.Home, n, now, command))}
	if k.survives(hookEnd(s.Home, n, now)) && !want.maybe {
		want.exit = 7.0
	}
	if n%2 == 0 { // the shell's own file has it too
		s.Append(".zsh_history", testkit.ZshLine(now.Unix(), command))
		want.maybe = false
	}
	s.fates.Store(command, want)
}

func (s *siege) runCommand(k *killer, n int) {
	want := fate{maybe: true, output: numberedLines("%d", n, n+300)}
	if k.survives(s.Command("run", "--", "seq", fmt.Sprint(n), fmt.Sprint(n+300))) {
		want.maybe, want.exit = false, 0.0
	}
	s.fates.Store(fmt.Sprint("seq ", n, " ", n+300), want)
}

func (s *siege) readTranscript(k *killer, n int) {
	for i := range 5 {
		command := fmt.Sprintf("delegated %d part %d", n, i)
		s.thread.say("user", "please try "+command).run(command, "tried "+command+"\n", 3)
		s.fates.Store(command, fate{exit: 3.0, output: "tried " + command + "\n"})
	}
	k.insist(s.Home, "threads", "list")
}

func (s *siege) maintain(k *killer, _ int) { k.survives(s.Command("maintain")) }

func (s *siege) forget(k *killer, n int) {
	s.ran(fmt.Sprint("ssh doomedhost", n), 0, "welcome to doomedhost\n")
	k.insist(s.Home, "forget", "--yes", "--query", "doomedhost")
}

func (s *siege) migrate(k *killer, n int) {
	fresh := &testkit.Home{T: s.T, Dir: s.Path(fmt.Sprint("fresh", n))}
	fresh.Env = slices.Concat(s.Env, []string{"HOME=" + fresh.Dir, "NACRE_THREADS_ENABLED=true"})
	converse(fresh, "first", time.Hour).run("make", "done", 0)
	k.insist(fresh, "threads", "list")
	expectSound(fresh)
	expect(k.t, fresh.Commands("export"), "make")
}

func (s *siege) expectEveryFate(reader agent) {
	runs := map[any][]object{}
	for _, run := range s.JSON("export") {
		runs[run["command"]] = append(runs[run["command"]], run)
	}
	s.T.Logf("%d commands are on record", len(runs))
	for command, value := range s.fates.Range {
		want, got := value.(fate), runs[command]
		delete(runs, command)
		if len(got) == 0 && want.maybe {
			continue
		}
		if len(got) != 1 || want.exit != nil && got[0]["exit"] != want.exit {
			s.T.Errorf("%s: got %v, want %+.40v", command, got, want)
		} else if want.output != "" {
			shown, _ := reader.use("read_output", object{"id": got[0]["id"], "ranges": [][]int{{1, -1}}})
			if text := numberedText(shown); text != want.output && (!want.maybe || !strings.HasPrefix(want.output, text)) {
				s.T.Errorf("%s: the output is %.300s", command, shown)
			}
		}
	}
	if len(runs) > 0 {
		s.T.Errorf("these should not be there: %.500s", fmt.Sprint(runs))
	}
}

func numberedText(shown string) string {
	var text strings.Builder
	for _, line := range recorded(shown) {
		if _, rest, numbered := strings.Cut(line, ": "); numbered {
			text.WriteString(rest + "\n")
		}
	}
	return text.String()
}

// besiege kills each of seven kinds of process so many times.
func besiege(t *testing.T, seed uint64, killsOfEach int) {
	s := &siege{terminal: newTerminal(t)}
	everythingOn(s.Home)
	s.thread = converse(s.Home, "first", day)
	steps := []func(*killer, int){s.importFile, s.record, s.runCommand, s.readTranscript, s.maintain, s.forget, s.migrate}
	var writers sync.WaitGroup
	var finished atomic.Int64
	for i, step := range steps {
		writers.Go(func() {
			k := &killer{t, rand.New(rand.NewPCG(seed, uint64(i))), 50 * time.Millisecond, killsOfEach}
			finish := sync.OnceFunc(func() { finished.Add(1) })
			defer finish()
			// Those that die quickly go on working while the others are killed.
			for n := 1; finished.Load() < int64(len(steps)) && !t.Failed(); n++ {
				if step(k, n); k.left == 0 {
					finish()
					time.Sleep(4 * k.life)
				}
			}
		})
	}
	over := make(chan struct{})
	go func() { writers.Wait(); close(over) }()
	defer func() { <-over }()
	reader := connect(t, s.Home)
	for reading := true; reading; {
		select {
		case <-over:
			reading = false
		case <-time.After(100 * time.Millisecond):
		}
		reader.answer("search_history", object{"query": "part"})
		reader.answer("search_output", object{"terms": "tried"})
		reader.answer("search_threads", object{"terms": "please"})
	}

	s.Run("maintain")
	expectSound(s.Home)
	s.expectEveryFate(reader)
	s.expectErased([]string{"doomedhost"})
	if said := len(s.JSON("threads", "read", "first", "--start", "1", "--limit", "100000", "--json")); said != 2*strings.Count(s.Read(s.thread.file), "please try") {
		t.Errorf("the thread has %d messages", said)
	}
	if report := s.Try("doctor", "--thorough").Stdout; !strings.Contains(report, " vectors, made with") || strings.Contains(report, "damaged") {
		t.Errorf("doctor says:\n%s", report)
	}
}

func TestKillsLoseAndDoubleNothing(t *testing.T) {
	t.Parallel()
	besiege(t, 0, 6)
}
