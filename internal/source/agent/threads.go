package agent

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"nacre/internal/config"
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

// kiroRoots ends with the directory of the first engine's database.
func kiroRoots() []string {
	classic := filepath.Join(config.XDGData(), "kiro-cli")
	if runtime.GOOS == "darwin" {
		classic = appData("kiro-cli")
	}
	return append(under(kiroHomes, "sessions")(), classic)
}

// opencodeRoots follows OPENCODE_DB, which names a file; a relative name is in the usual directory.
func opencodeRoots() []string {
	usual := filepath.Join(config.XDGData(), "opencode")
	named := os.Getenv("OPENCODE_DB")
	if !filepath.IsAbs(named) {
		return slices.Compact([]string{usual, filepath.Join(usual, filepath.Dir(named))})
	}
	return slices.Compact([]string{usual, filepath.Dir(named)})
}

func piRoots() []string {
	roots := under(homeAt(piVariable, ".pi/agent"), "sessions")()
	return slices.Compact(append(roots, dirIn("PI_CODING_AGENT_SESSION_DIR", roots[0])))
}

// ompRoots adds those under XDG_DATA_HOME, which oh-my-pi uses once its folder exists there.
func ompRoots() []string {
	data := filepath.Join(config.XDGData(), "omp")
	roots := under(ompHomes, "sessions")()
	for _, dir := range append(subdirs(filepath.Join(data, "profiles")), data) {
		roots = append(roots, filepath.Join(dir, "sessions"))
	}
	return roots
}
