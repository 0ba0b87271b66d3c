package histfile

import (
	"path/filepath"

	"nacre/internal/config"
)

func powerShellPaths() []string {
	dir := onWindows("Microsoft/Windows/PowerShell/PSReadLine", filepath.Join(config.XDGData(), "powershell", "PSReadLine"))
	return filesIn(dir, "_history.txt")
}

func parsePowerShell(source *lines, history *History) {
	for command, offset, ok := source.joined("`"); ok; command, offset, ok = source.joined("`") {
		history.typed("pwsh", Entry{Command: command, Offset: offset})
	}
}
