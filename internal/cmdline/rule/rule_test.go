package rule

import (
	"strings"
	"testing"
)

func TestWhichCallsATableCovers(t *testing.T) {
	table := Parse("# git\nhigh: loses  work\ngit|hub push --force*|-f !-n\nrm a*a\nreboot")
	for call, want := range map[string]bool{
		"git push -f": true, "hub --force-with-lease push": true, "rm aa": true, "reboot now": true,
		"git push": false, "git push -f -n": false, "git pushy -f": false, "rm a": false, "# git": false, "high: loses work": false,
	} {
		if words := strings.Fields(call); table.Covers(words[0], words[1:]) != want {
			t.Errorf("%s: want %v", call, want)
		}
	}
	if got := table["reboot"][0].Heading; got != "high: loses work" {
		t.Errorf("the heading is %q", got)
	}
}
