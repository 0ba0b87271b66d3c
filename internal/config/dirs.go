package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// RootVariable names the directory that holds all of nacre's files, when set.
const RootVariable = "NACRE_ROOT"

// Dirs says where nacre's files are. None of them need exist yet.
type Dirs struct {
	Root   string // empty unless --root or NACRE_ROOT is in force
	Config string
	Data   string
	Cache  string
}

// FindDirs follows root, then NACRE_ROOT, then the XDG variables.
func FindDirs(root string) (Dirs, error) {
	if root = cmp.Or(root, os.Getenv(RootVariable)); root != "" {
		root, err := filepath.Abs(ExpandHome(root))
		return Dirs{Root: root, Config: root, Data: root, Cache: filepath.Join(root, "cache")}, err
	}
	if _, err := os.UserHomeDir(); err != nil {
		return Dirs{}, fmt.Errorf("%w; set it, or pass --root DIR", err)
	}
	return Dirs{
		Config: filepath.Join(XDGConfig(), "nacre"),
		Data:   filepath.Join(XDGData(), "nacre"),
		Cache:  filepath.Join(XDG("XDG_CACHE_HOME", ".cache"), "nacre"),
	}, nil
}

// ConfigFile is the path of config.toml.
func (d Dirs) ConfigFile() string { return filepath.Join(d.Config, "config.toml") }

// CodexLoginFile is the path of nacre's own login for the backend codex-oauth.
func (d Dirs) CodexLoginFile() string { return filepath.Join(d.Data, "codex-login.json") }

// XDGConfig is the XDG directory for every program's settings.
func XDGConfig() string { return XDG("XDG_CONFIG_HOME", ".config") }

// XDGData is the XDG directory for every program's data.
func XDGData() string { return XDG("XDG_DATA_HOME", ".local/share") }

// XDG gives the directory in variable, else fallback under the home directory.
// The specification says to ignore a relative value.
func XDG(variable, fallback string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return dir
	}
	return Home(fallback)
}

// Home joins parts onto the user's home directory.
func Home(parts ...string) string {
	home, _ := os.UserHomeDir() // FindDirs reports a missing one
	return filepath.Join(append([]string{home}, parts...)...)
}

// ExpandHome replaces a leading ~ with the home directory.
func ExpandHome(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return Home(path[1:])
	}
	return path
}
