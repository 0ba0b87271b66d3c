package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"nacre/internal/config"
	"nacre/internal/project"
	"nacre/internal/safefile"
)

// piVariable moves the home of both pi and oh-my-pi.
const piVariable = "PI_CODING_AGENT_DIR"

func homes(dirs ...string) []Home {
	var all []Home
	for _, dir := range dirs {
		all = append(all, Home{Dir: dir})
	}
	return all
}

func homeAt(variable, underHome string) func() []Home {
	return func() []Home { return homes(dirIn(variable, config.Home(underHome))) }
}

// dirIn gives the path in an environment variable, else fallback.
func dirIn(variable, fallback string) string {
	value := os.Getenv(variable)
	if path, err := filepath.Abs(config.ExpandHome(value)); value != "" && err == nil {
		return path
	}
	return fallback
}

// appData is where desktop programs keep their settings.
func appData(parts ...string) string {
	dir, _ := os.UserConfigDir()
	return filepath.Join(append([]string{cmp.Or(dir, config.XDGConfig())}, parts...)...)
}

// xdgOrAppData is for programs that use ~/.config on macOS too.
func xdgOrAppData(name string) string {
	if runtime.GOOS == "darwin" {
		return config.Home(".config", name)
	}
	return appData(name)
}

func subdirs(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var dirs []string
	for _, entry := range entries {
		if info, err := os.Stat(filepath.Join(dir, entry.Name())); err == nil && info.IsDir() {
			dirs = append(dirs, filepath.Join(dir, entry.Name()))
		}
	}
	return dirs
}

// profiles puts the active home first, and marks the others as idle.
func profiles(active Home, others ...string) []Home {
	all := []Home{active}
	for _, dir := range others {
		if dir != active.Dir {
			all = append(all, Home{Dir: dir, Idle: true})
		}
	}
	return all
}

func claudeHomes() []Home {
	return []Home{{
		Dir:      dirIn("CLAUDE_CONFIG_DIR", config.Home(".claude")),
		Settings: filepath.Join(dirIn("CLAUDE_CONFIG_DIR", config.Home()), ".claude.json"),
	}}
}

func geminiHomes() []Home {
	return homes(filepath.Join(dirIn("GEMINI_CLI_HOME", config.Home()), ".gemini"))
}

func hermesHomes() []Home {
	root := config.Home(".hermes")
	if runtime.GOOS == "windows" {
		root = filepath.Join(os.Getenv("LOCALAPPDATA"), "hermes")
	}
	if root = dirIn("HERMES_HOME", root); filepath.Base(filepath.Dir(root)) == "profiles" {
		return homes(root)
	}
	active := Home{Dir: root, Sign: root}
	text, _ := safefile.ReadText(filepath.Join(root, "active_profile"))
	if name := strings.TrimSpace(string(text)); isProfile(name) {
		active.Dir = filepath.Join(root, "profiles", name)
	}
	return profiles(active, append(subdirs(filepath.Join(root, "profiles")), root)...)
}

func isProfile(name string) bool { return name != "default" && filepath.IsLocal(name) }

// kiroHomes follows Kiro in ignoring a KIRO_HOME that is relative, or holds the home directory.
func kiroHomes() []Home {
	if dir := filepath.Clean(os.Getenv("KIRO_HOME")); filepath.IsAbs(dir) && !project.Within(config.Home(), dir) {
		return homes(dir)
	}
	return homes(config.Home(".kiro"))
}

// opencodeHomes prefers OPENCODE_CONFIG_DIR, which version 1 reads as well as the usual one and version 2 instead.
func opencodeHomes() []Home {
	usual := filepath.Join(config.XDGConfig(), "opencode")
	return profiles(Home{Dir: dirIn("OPENCODE_CONFIG_DIR", usual)}, usual)
}

func ompHomes() []Home {
	root := config.Home(cmp.Or(os.Getenv("PI_CONFIG_DIR"), ".omp"))
	others := []string{filepath.Join(root, "agent")}
	active := Home{Dir: dirIn(piVariable, others[0]), Sign: root}
	name, set := os.LookupEnv("OMP_PROFILE")
	if !set {
		name = os.Getenv("PI_PROFILE")
	}
	if isProfile(name) {
		active.Dir = filepath.Join(root, "profiles", name, "agent")
	}
	for _, dir := range subdirs(filepath.Join(root, "profiles")) {
		others = append(others, filepath.Join(dir, "agent"))
	}
	return profiles(active, others...)
}

// vscodeHomes counts a profile only if it has its own list of servers.
func vscodeHomes() []Home {
	var all []Home
	for _, edition := range []string{"Code", "Code - Insiders"} {
		all = append(all, Home{Dir: appData(edition, "User")})
		for _, dir := range subdirs(appData(edition, "User", "profiles")) {
			all = append(all, Home{Dir: dir, Sign: filepath.Join(dir, "mcp.json")})
		}
	}
	return all
}

func claudeDesktopHomes() []Home {
	all := homes(appData("Claude"))
	if runtime.GOOS == "windows" { // installed from the Store, it sees a private copy of AppData
		packaged, _ := filepath.Glob(filepath.Join(os.Getenv("LOCALAPPDATA"), `Packages\Claude_*\LocalCache\Roaming\Claude`))
		all = append(all, homes(packaged...)...)
	}
	return all
}

// clineHomes ends with the directory of the VS Code extension before its version 4.
func clineHomes() []Home {
	root := dirIn("CLINE_DIR", config.Home(".cline"))
	settings := dirIn("CLINE_MCP_SETTINGS_PATH", "")
	return []Home{
		{Dir: filepath.Join(root, "data"), Settings: settings, Sign: cmp.Or(settings, root)},
		{Dir: appData("Code", "User", "globalStorage", "saoudrizwan.claude-dev")},
	}
}
