package agent

import (
	"path/filepath"
	"slices"

	"nacre/internal/source/agent/transcript"
)

// Transcripts says where an agent keeps its conversations, and reads them.
type Transcripts struct {
	// Roots are the directories to watch. They follow the environment, and need not exist.
	Roots func() []string
	transcript.Format
}

// WithTranscripts lists the agents whose conversations can be read.
func WithTranscripts() []Agent {
	return slices.DeleteFunc(All(), func(a Agent) bool { return a.Transcripts.Roots == nil })
}

// under gives a directory of each home, idle profiles included.
func under(homes func() []Home, dir string) func() []string {
	return func() (roots []string) {
		for _, home := range homes() {
			roots = append(roots, filepath.Join(home.Dir, dir))
		}
		return roots
	}
}
