package terminal

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"golang.org/x/sys/unix"
)

const getModes, setModes, countUnread = unix.TCGETS, unix.TCSETS, unix.TIOCINQ

// shrink gives back free memory, and unmaps the pages of the program that start-up touched.
// They stay in the system's cache, and the few that are needed again return at once.
func shrink() {
	debug.FreeOSMemory()
	mappings, _ := os.ReadFile("/proc/self/smaps")
	var start, end uintptr
	for line := range strings.Lines(string(mappings)) {
		fields := strings.Fields(line)
		switch {
		case len(fields) > 4 && !strings.HasSuffix(fields[0], ":"):
			if start, end = 0, 0; strings.HasPrefix(fields[1], "r-") && fields[4] != "0" { // read-only, and from a file
				_, _ = fmt.Sscanf(fields[0], "%x-%x", &start, &end)
			}
		case len(fields) > 1 && fields[0] == "Anonymous:" && fields[1] == "0" && end > start: // no page of it was ever changed
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED)
		}
	}
}
