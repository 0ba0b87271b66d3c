package config

// ActAsOwner has nothing to do on Windows, where files inherit their directory's access.
func (Dirs) ActAsOwner() error { return nil }

// WriteAsOwner has nothing to do either.
func (Dirs) WriteAsOwner() error { return nil }
