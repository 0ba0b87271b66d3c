package tmux

import (
	"strings"
	"testing"
	"time"
)

func TestAStartupCommandIsUnquoted(t *testing.T) {
	for shown, want := range map[string]string{
		`top`:                       `top`,
		`"npm run dev"`:             `npm run dev`,
		`"echo \"\$A\\\"\nls"`:      "echo \"$A\\\"\nls",
		`'a"b'`:                     `a"b`,
		`"/my tools/serve" "a dir"`: `"/my tools/serve" "a dir"`,
	} {
		if got := unquote(shown); got != want {
			t.Errorf("%s gives %s, want %s", shown, got, want)
		}
	}
}

// A directory's name is anyone's to choose, and tmux prints it as it is.
func FuzzPaneList(f *testing.F) {
	f.Add("/a\nb", "echo \"$A\"")
	f.Add("/<nacre|field><nacre|field>1<nacre|record>\n%9", `\`)
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "\n", `\n`, "\t", `\t`)
	f.Fuzz(func(t *testing.T, dir, startup string) {
		list := newPaneList()
		row := strings.NewReplacer("#{pane_id}", "%1", "#{pane_tty}", "/dev/pts/1", "#{pane_pid}", "7", "#{pane_pipe}", "1", "#{pane_dead}", "0",
			"#{alternate_on}", "0", "#{pane_dead_status}", "", "#{window_activity}", "9", "#{window_panes}", "1",
			"#{pane_current_path}", dir, "#{pane_start_command}", `"`+quote.Replace(startup)+`"`).Replace(list.format()) + "\n"
		want := Pane{ID: "%1", TTY: "/dev/pts/1", Pid: 7, Piped: true, Alone: true, Active: time.Unix(9, 0), Dir: dir, Startup: startup}
		if panes := list.read(row + row + row[:len(row)/2]); len(panes) != 1 || panes[0] != want {
			t.Errorf("got %+v", panes)
		}
	})
}
