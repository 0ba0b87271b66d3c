package setup

import (
	"io/fs"
	"os"
)

// keepOwner has nothing to do on Windows, where files inherit their directory's access.
func keepOwner(*os.File, fs.FileInfo) error { return nil }
