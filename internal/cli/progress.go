package cli

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"nacre/internal/visible"
)

// progress is one line on the terminal that appears once work has lasted a moment.
var progress struct {
	sync.Mutex
	timer *time.Timer
	line  string
	due   bool
}

func showProgress(job string, done, total int) {
	width, _, err := term.GetSize(int(os.Stderr.Fd()))
	if err != nil {
		return
	}
	if total > 0 {
		job = fmt.Sprintf("%3d%% %s", done*100/total, job)
	}
	progress.Lock()
	defer progress.Unlock()
	progress.line = ansi.Truncate(visible.Line(job), max(width-1, 20), "…")
	if progress.timer == nil {
		progress.timer = time.AfterFunc(500*time.Millisecond, func() {
			progress.Lock()
			defer progress.Unlock()
			progress.due = progress.timer != nil
			drawProgress()
		})
	}
	drawProgress()
}

func drawProgress() {
	if progress.due {
		fmt.Fprint(os.Stderr, "\r"+progress.line+ansi.EraseLineRight)
	}
}

func clearProgress() {
	progress.Lock()
	defer progress.Unlock()
	if progress.timer != nil {
		progress.timer.Stop()
		progress.line = ""
		drawProgress()
		progress.timer, progress.due = nil, false
	}
}
