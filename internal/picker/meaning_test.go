//go:build unix

package picker_test

import (
	"testing"

	"nacre/internal/testkit"
	"nacre/internal/testkit/tinymodel"
)

func TestAKeyRanksByMeaning(t *testing.T) {
	home := newHome(t, testkit.Object{"command": "lsdev"}, testkit.Object{"command": "make"})
	w := openWindow(home)
	w.press("block devices", "M-m")
	w.wantScreen("search by meaning is off.*by meaning")

	tinymodel.Enable(home)
	w = openWindow(home)
	w.press("block devices", "M-m")
	w.wantScreen("lsdev.*global by meaning")
}
