//go:build unix

package setup

import (
	"strings"
	"testing"

	"nacre/internal/testkit"
)

const settingsFile = ".config/nacre/config.toml"

func TestConfigChangesOnlyItsKey(t *testing.T) {
	for _, c := range []struct{ before, command, after string }{
		{"", "set picker.keymap vi", "[picker]\nkeymap = \"vi\"\n"},
		{"# mine\r\n[picker]\r\nctrl_r = true # why\r\n", "set picker.ctrl_r 0", "# mine\r\n[picker]\r\nctrl_r = false # why\r\n"},
		{"[history]\n", `set history.ignore ^\d+$`, "[history]\nignore = ['^\\d+$']\n"},
		{"history.ignore = ['a']\n", "set history.ignore []", "history.ignore = []\n"},
		{"[picker]\nkeymap = 'vim'\nctrl_r = 3\n", "set picker.keymap vi", "[picker]\nkeymap = \"vi\"\nctrl_r = 3\n"},
		{"[picker]\nkeymap = vi # why\r\n", "set picker.keymap vi", "[picker]\nkeymap = \"vi\" # why\r\n"},
		{"[picker]\nctrl_r = False\nup_arrow = true\n", "unset picker.ctrl_r", "[picker]\nup_arrow = true\n"},
		{"# mine\n\n[picker]\nkeymap = 'vi'\n", "unset picker.keymap", "# mine\n"},
		{"[picker] # mine\nkeymop = 'vi'\n", "unset picker.keymop", "[picker] # mine\n"},
	} {
		home := testkit.NewHome(t)
		home.Write(settingsFile, c.before)
		home.Run(strings.Fields("config " + c.command)...)
		if got := home.Read(settingsFile); got != c.after {
			t.Errorf("%s on %q gave %q", c.command, c.before, got)
		}
	}
}

func TestConfigRefusals(t *testing.T) {
	const good, broken = "[picker]\nkeymap = 'vi'\n", "[picker]\nctrl_r = maybe\n"
	for _, c := range []struct {
		file, command, message string
		status                 int
	}{
		{good, "get picker.keymop", "did you mean picker.keymap?", 2},
		{good, "set keymap vi", "did you mean picker.keymap?", 2},
		{good, "unset picker", "unknown setting", 2},
		{good, "set picker.keymap nano", "one of auto, emacs, vi", 2},
		{good, "set history.ignore (", "item 1", 2},
		{broken, "set picker.keymap vi", "config.toml: line 2", 1},
		{broken, "get", "config.toml: line 2", 1},
	} {
		home := testkit.NewHome(t)
		home.Write(settingsFile, c.file)
		result := home.Try(strings.Fields("config " + c.command)...)
		if result.Status != c.status || !strings.Contains(result.Stderr, c.message) || home.Read(settingsFile) != c.file {
			t.Errorf("%s: %+v", c.command, result)
		}
	}
}

func TestConfigGet(t *testing.T) {
	home := testkit.NewHome(t)
	home.Run("config", "set", "history.ignore", `["^ls$", '\d"']`)
	home.Env = append(home.Env, "NACRE_PICKER_KEYMAP=emacs")
	wantText(t, home.Try("config", "set", "picker.keymap", "vi").Stderr, "NACRE_PICKER_KEYMAP")
	for command, want := range map[string]string{
		"get picker.keymap":         "emacs",
		"get history.ignore":        `["^ls$", '\d"']`,
		"get scrub.patterns --json": `{"key":"scrub.patterns","value":[]}`,
		"path":                      home.Path(settingsFile),
	} {
		if got := home.Run(strings.Fields("config " + command)...); got != want+"\n" {
			t.Errorf("%s gave %q", command, got)
		}
	}
	wantText(t, home.Run("config", "get"), "picker.keymap = \"emacs\"\n", "history.discover = true\n")
	wantText(t, home.Run("__complete", "config", "set", ""), "picker.keymap\t")
}
