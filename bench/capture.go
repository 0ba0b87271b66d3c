package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/creack/pty"
)

const (
	floodMB   = 20
	floodTime = time.Minute
	// The flood starts and ends with these. Both must be found in what nacre kept of it,
	// and one in what a peer kept, since backscroll searches only the start of a long output.
	firstWord, lastWord = "axolotl", "quetzal"
)

// measureCapture times a shell whose output is being kept against one on a bare terminal.
func measureCapture(b *bench) []*table {
	t := &table{title: "added by capturing output"}
	var keepers []*contender
	for _, c := range b.those(func(c *contender) bool { return c.findOutput != nil }) {
		keeper := *c
		keeper.hooks, keeper.files = true, c.captureFiles
		keepers = append(keepers, &keeper)
	}
	for _, sh := range b.shells {
		if sh.name != "zsh" {
			continue
		}
		log.Print("zsh: timing captures")
		b.measureKeepers(t, sh, keepers)
		b.measureRecorder(t, sh, keepers[0])
	}
	return []*table{t}
}

func colouredLines() []byte {
	text := bytes.NewBufferString(firstWord + "\n")
	for n := 0; text.Len() < floodMB*1e6; n++ {
		fmt.Fprintf(text, "\x1b[32m%08d\x1b[0m \x1b[1;34mINFO\x1b[0m compiled src/module%d/file%d.go in \x1b[33m%d ms\x1b[0m\n", n, n%97, n%1013, n%911)
	}
	return append(text.Bytes(), lastWord+"\n"...)
}

func (b *bench) measureKeepers(t *table, sh shell, keepers []*contender) {
	paced, burst, flood := map[string]trial{}, map[string]trial{}, map[string]trial{}
	lines := colouredLines()
	for _, c := range append(keepers, &contender{name: bare}) {
		ty, err := b.newTypist(c, sh)
		if err == nil {
			defer ty.close()
			err = ty.add("flood", lines)
		}
		if err != nil {
			paced[c.name], burst[c.name], flood[c.name] = failing(err), failing(err), failing(err)
			continue
		}
		paced[c.name], burst[c.name], flood[c.name] = ty.timeEnter, ty.timeBurst, ty.timeFlood
	}
	addOverBare(t, "zsh: Enter to the next prompt, ms", takeTurns(41, paced), nil)
	addOverBare(t, "zsh: the same, back to back, ms", takeTurns(7, burst), nil)
	addOverBare(t, fmt.Sprintf("%d MB of coloured lines, ms", floodMB), takeTurns(7, flood), nil)
}

// timeFlood uses a new terminal, since one holds all that it has been sent.
func (ty *typist) timeFlood(turn int) (time.Duration, error) {
	terminal, err := ty.open(ty.shell)
	if err != nil {
		return 0, err
	}
	defer terminal.Close()
	time.Sleep(3 * pause)
	word := fmt.Sprint("turn", turn)
	start := time.Now()
	_, err = terminal.Run("cat flood; echo " + word)
	took := time.Since(start)
	if err != nil || ty.name == bare {
		return took, err
	}
	// These words are only in the output, and the answer shows the command that printed them.
	finds := func(term string) bool {
		found, err := ty.run(append(slices.Clip(ty.findOutput), term)...)
		return err == nil && strings.Contains(found, word)
	}
	return took, errors.Join(eventually(func() error {
		if start, end := finds(firstWord), finds(lastWord); !start && !end || ty.name == ours && start != end {
			return errors.New("the output was not kept")
		}
		return nil
	}), ty.finishWork())
}

// measureRecorder measures what only nacre does, or what only its recorder is asked to bear.
func (b *bench) measureRecorder(t *table, sh shell, c *contender) {
	ty, err := b.newTypist(c, sh)
	if err != nil {
		t.addRow("the recorder").cells[ours] = cell{err: err}
		return
	}
	defer ty.close()
	lag := takeTurns(21, map[string]trial{ours: ty.timePane})
	t.addSummary("a pane's new line is readable, ms", lag, median)

	time.Sleep(3 * time.Second)
	if idle, known := memoryOf(ty.terminal.Pid(), "VmRSS"); known {
		t.addRow("an idle recorder's memory, MB").cells[ours] = cell{value: idle}
		log.Printf("running yes for %s", floodTime)
		peak, err := ty.peakUnderYes()
		t.addRow("its peak over a minute of yes, MB").cells[ours] = cell{peak, err}
	}
}

// timePane times a line of a running cat, from the key that makes it to its showing in the pane.
func (ty *typist) timePane(turn int) (time.Duration, error) {
	if turn == 0 {
		if err := ty.terminal.Send("cat\r"); err != nil {
			return 0, err
		}
	}
	panes, err := ty.run("panes")
	if err != nil {
		return 0, err
	}
	id, _, _ := strings.Cut(panes, " ")
	word := fmt.Sprint(lastWord, turn, ".")
	start := time.Now()
	if err := ty.terminal.Send(word + "\r"); err != nil {
		return 0, err
	}
	text, err := ty.run("panes", "read", id, "--wait-for", word)
	if err == nil && !strings.Contains(text, "| "+word) {
		err = fmt.Errorf("the pane shows %q", text)
	}
	return time.Since(start), err
}

func (ty *typist) peakUnderYes() (float64, error) {
	cmd := exec.Command(ty.shell.path, "-i")
	cmd.Dir, cmd.Env = ty.dir, ty.environ
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 200})
	if err != nil {
		return 0, err
	}
	defer master.Close()
	defer cmd.Wait()               //nolint:errcheck // it is killed
	defer cmd.Process.Kill()       //nolint:errcheck // closing its terminal ends yes
	go io.Copy(io.Discard, master) //nolint:errcheck // it ends when the terminal does
	if _, err := master.WriteString("yes\n"); err != nil {
		return 0, err
	}
	time.Sleep(floodTime)
	peak, alive := memoryOf(cmd.Process.Pid, "VmHWM")
	if !alive {
		return 0, errors.New("the recorder died")
	}
	return peak, nil
}
