package capture

import (
	"path/filepath"

	"nacre/internal/config"
)

const entrySuffix = ".run"

func panesDir(dirs config.Dirs) string { return filepath.Join(dirs.Data, "panes") }
