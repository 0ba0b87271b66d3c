package shell

import (
	"strings"
	"testing"
	"time"
)

func FuzzReadMessage(f *testing.F) {
	f.Add("1700000000.5", "echo a\x00b\n")
	f.Add("9e99,-1", "")
	f.Fuzz(func(t *testing.T, stamp, command string) {
		m, err := readMessage([]string{"", "zsh", "s", "1", "start", stamp}, strings.NewReader("/d\x00/h\x00"+command+"\x00"), time.Now())
		if err != nil || m.command != strings.TrimRight(command, "\n") || m.dir != "/d" || m.time.Value <= 0 {
			t.Errorf("%+v, %v", m, err)
		}
	})
}
