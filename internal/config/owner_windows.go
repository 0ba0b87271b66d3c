package config

// ActAsOwner has nothing to do on Windows, where files inherit their directory's access.
func (Dirs) ActAsOwner() error { return nil }
