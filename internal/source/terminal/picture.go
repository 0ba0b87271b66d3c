package terminal

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"nacre/internal/config"
	"nacre/internal/safefile"
	"nacre/internal/scrub"
	"nacre/internal/store/capture"
)

// requestFile is not empty while a reader waits for a picture. It is no named pipe,
// which would hang a backup or anything else that reads the whole data directory.
func requestFile(dirs config.Dirs, pane string) string {
	return filepath.Join(capture.PaneDir(dirs, pane), "ask")
}

// setFullScreen listens for [Picture] while there is one to give.
func (r *recorder) setFullScreen(on bool) {
	if r.pane.FullScreen = on; !on && r.requests != nil {
		go r.requests.Close() // this takes milliseconds
		r.requests = nil
		capture.TakePicture(r.dirs, r.id) // left for a reader that gave up
	}
	if !on || r.requests != nil {
		return
	}
	requests, err := fsnotify.NewWatcher()
	if err != nil {
		return // the reader gives up in time
	}
	r.requests = requests
	path := requestFile(r.dirs, r.id)
	if os.WriteFile(path, nil, safefile.FileMode) != nil || requests.Add(path) != nil {
		return
	}
	go func() {
		for range requests.Events {
			if info, err := os.Stat(path); err == nil && info.Size() > 0 && os.Truncate(path, 0) == nil {
				r.queue.put(event{picture: true})
			}
		}
	}()
}

func (r *recorder) picture() scrub.Text {
	t := r.text()
	if t == nil || !t.screen.FullScreen() || r.run.writer.Purged() {
		return scrub.Text{}
	}
	return t.scrubber.Output(strings.Join(t.screen.Picture(), "\n") + "\n")
}

// Picture asks a pane's recorder for the scrubbed text of its full-screen program.
func Picture(dirs config.Dirs, pane string) (string, bool) {
	capture.TakePicture(dirs, pane) // an old one
	for range 10 {                  // another reader may take the answer first
		if os.WriteFile(requestFile(dirs, pane), []byte("?"), safefile.FileMode) != nil {
			break
		}
		for range 40 {
			time.Sleep(5 * time.Millisecond)
			if text, ok := capture.TakePicture(dirs, pane); ok {
				return text, true
			}
		}
	}
	return "", false
}
