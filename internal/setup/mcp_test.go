//go:build unix

package setup

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"nacre/internal/setup/document"
	"nacre/internal/source/agent"
	"nacre/internal/testkit"
)

// agentFile gives, from the makers' documentation, an agent's file and its table of servers.
func agentFile(name string) (file, table string) {
	apps := ".config/"
	if runtime.GOOS == "darwin" {
		apps = "Library/Application Support/"
	}
	file, table, _ = strings.Cut(map[string]string{
		"claude-code":    ".claude.json:mcpServers",
		"codex":          ".codex/config.toml:mcp_servers",
		"grok":           ".grok/config.toml:mcp_servers",
		"hermes":         ".hermes/config.yaml:mcp_servers",
		"kiro":           ".kiro/settings/mcp.json:mcpServers",
		"opencode":       ".config/opencode/opencode.json:mcp",
		"pi":             ".pi/agent/mcp.json:mcpServers",
		"omp":            ".omp/agent/mcp.json:mcpServers",
		"gemini-cli":     ".gemini/settings.json:mcpServers",
		"copilot-cli":    ".copilot/mcp-config.json:mcpServers",
		"cursor":         ".cursor/mcp.json:mcpServers",
		"vscode":         apps + "Code/User/mcp.json:servers",
		"claude-desktop": apps + "Claude/claude_desktop_config.json:mcpServers",
		"zed":            ".config/zed/settings.json:context_servers",
		"windsurf":       ".codeium/windsurf/mcp_config.json:mcpServers",
		"cline":          ".cline/data/settings/cline_mcp_settings.json:mcpServers",
	}[name], ":")
	return file, table
}

// homeTree describes everything in a home.
func homeTree(home *testkit.Home) map[string]string {
	tree := map[string]string{}
	home.Check(filepath.WalkDir(home.Dir, func(path string, entry fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		tree[strings.TrimPrefix(path, home.Dir)] = entry.Type().String() + string(content)
		return err
	}))
	return tree
}

func wantTree(t *testing.T, home *testkit.Home, want map[string]string) {
	t.Helper()
	if got := homeTree(home); !maps.Equal(got, want) {
		t.Errorf("the home holds\n%q\nbut should hold\n%q", got, want)
	}
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%s", part, got)
		}
	}
}

func TestEveryAgentIsConnectedAndLeftAsItWas(t *testing.T) {
	contents := map[string][]string{
		"json":  {"", "{ }", `{"T":{}}`, "\ufeff{\r\n\t\"T\": {\r\n\t\t\"other\": {\"command\": \"x\"}\r\n\t}\r\n}"},
		"jsonc": {"// none\n", "{\n  \"T\": {\n  },\n}\n", "{\n  \"a\": 1 // mine\n}\n"},
		"toml":  {"", "a = 1", "[T]\n", "# mine\r\n[T.other]\r\ncommand = 'x'\r\n"},
		"yaml":  {"# none\n", "T: null\n", "T: {}\n", "T:\n  other:\n    command: x # mine\nz: 1"},
	}
	for _, a := range agent.All() {
		file, table := agentFile(a.Name)
		for _, content := range append(contents[a.MCP.Format], "no file") {
			home := testkit.NewHome(t)
			if content != "no file" {
				home.Write(file, strings.ReplaceAll(content, "T", table))
			}
			before := homeTree(home)
			wantText(t, home.Try("mcp", "install", a.Name).Stderr, "restart "+a.Title)

			doc, err := document.Parse(document.Format(a.MCP.Format), []byte(home.Read(file)))
			home.Check(err)
			if got := (entry{doc: doc, path: []string{table, "nacre"}}).argv(); !slices.Equal(got, []string{testkit.Binary(t), "mcp"}) {
				t.Errorf("%s, %q: the command is %q", a.Name, content, got)
			}
			home.Run("mcp", "uninstall", a.Name)
			wantTree(t, home, before)
		}
	}
}

func TestAllAgentsAtOnce(t *testing.T) {
	home := testkit.NewHome(t)
	home.Check(os.MkdirAll(home.Path(".cursor"), 0o755))
	before := homeTree(home)
	home.Run(append([]string{"mcp", "install"}, agent.Names()...)...)
	installed := homeTree(home)
	if got := home.Run("mcp", "install", "--yes"); strings.Count(got, "already connected") != len(agent.All()) {
		t.Errorf("a second run gave:\n%s", got)
	}
	wantTree(t, home, installed)
	home.Run("mcp", "uninstall", "opencode") // the first to need ~/.config
	home.Run("mcp", "uninstall", "--yes")
	wantTree(t, home, before)
}

func TestWithoutANameOnlyFoundAgentsAreConnected(t *testing.T) {
	home := testkit.NewHome(t)
	wantText(t, home.Try("mcp", "install").Stderr, "found no agent")
	home.Write(".claude.json", "{}")
	home.Write(".pi/agent/auth.json", "{}")
	before := homeTree(home)
	wantText(t, home.Try("mcp", "install").Stderr, "claude-code", home.Path(".pi/agent/mcp.json"), "--yes")
	wantTree(t, home, before)
	if got := home.Run("mcp", "install", "--yes"); strings.Count(got, "\n") != 2 {
		t.Errorf("got:\n%s", got)
	}
}

func TestABrokenFileIsLeftAloneAndStopsNoOther(t *testing.T) {
	home := testkit.NewHome(t)
	const broken = "model = 'x'\n[oops\n"
	home.Write(".codex/config.toml", broken)
	home.Write(".cursor/mcp.json", `{"mcpServers": {"nacre": {"url": "http://localhost"}}}`)
	home.Write(".config/zed/settings.json", "{}")
	result := home.Try("mcp", "install", "--yes")
	wantText(t, result.Stderr, "config.toml: line 2", "[mcp_servers.nacre]\ncommand = ", "another server", "failed for codex, cursor")
	wantText(t, home.Read(".config/zed/settings.json"), "nacre")
	home.Run("mcp", "uninstall", "--yes")
	wantText(t, home.Read(".cursor/mcp.json"), `{"nacre": {"url": "http://localhost"}}`)
	if result.Status != 1 || home.Read(".codex/config.toml") != broken {
		t.Errorf("status %d, file %q", result.Status, home.Read(".codex/config.toml"))
	}
}

func TestReinstallKeepsTheUsersAdditions(t *testing.T) {
	home := testkit.NewHome(t)
	const text = "[mcp_servers.nacre]\ncommand = \"/gone/nacre\" # mine\nargs = ['mcp', '--root', '/mine']\nenabled = false\n\n[mcp_servers.nacre.env]\nA = 'b'\n"
	home.Write(".grok/config.toml", text)
	home.Run("mcp", "install", "grok")
	if got, want := home.Read(".grok/config.toml"), strings.Replace(text, "/gone/nacre", testkit.Binary(t), 1); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestUninstallKeepsLaterChanges(t *testing.T) {
	home := testkit.NewHome(t)
	home.Run("mcp", "install", "claude-code", "codex")
	home.Write(".claude.json", strings.Replace(home.Read(".claude.json"), "{\n", "{\n  \"numStartups\": 1,\n", 1))
	home.Write(".codex/auth.json", "{}")
	home.Run("mcp", "uninstall", "--yes")
	want := testkit.NewHome(t)
	want.Write(".claude.json", "{\n  \"numStartups\": 1\n}\n")
	want.Write(".codex/auth.json", "{}")
	wantTree(t, home, homeTree(want))
}

func TestInstallWaitsForClaudeCodesLock(t *testing.T) {
	home := testkit.NewHome(t)
	home.Write(".claude.json", "{}")
	home.Write(".codex/config.toml", "")
	lock := home.Path(".claude.json.lock")
	home.Check(os.Mkdir(lock, 0o700))
	cmd := home.Command("mcp", "install", "codex", "claude-code")
	home.Check(cmd.Start())
	testkit.Eventually(t, "the first agent", func() bool { return !missing(home.Path(".local/state/nacre/setup.json")) })
	home.Write(".claude.json", `{"saved": true}`)
	home.Check(os.Remove(lock))
	home.Check(cmd.Wait())
	wantText(t, home.Read(".claude.json"), "saved", "nacre")

	home.Check(os.Mkdir(lock, 0o700))
	home.Check(os.Chtimes(lock, time.Time{}, time.Unix(1, 0)))
	wantText(t, home.Run("mcp", "uninstall", "claude-code"), "removed")
}

func TestTheEntryFollowsTheStore(t *testing.T) {
	for _, name := range []string{"hermes", "codex", "opencode"} {
		home := testkit.NewHome(t)
		file, _ := agentFile(name)
		before, usual := homeTree(home), home.Env
		home.Run("mcp", "install", name)
		plain := home.Read(file)

		home.Env = append(slices.Clone(usual), "XDG_DATA_HOME="+home.Path("my data"), "XDG_CACHE_HOME="+home.Path(".cache"))
		home.Run("mcp", "install", name)
		wantText(t, home.Read(file), "XDG_DATA_HOME", home.Path("my data"))
		home.Env = append(slices.Clone(usual), "NACRE_ROOT=relative")
		home.Run("mcp", "install", name)
		wantText(t, home.Read(file), `"mcp", "--root", "`+home.Path("relative")+`"]`)

		home.Env = usual
		home.Run("mcp", "install", name)
		if got := home.Read(file); got != plain {
			t.Errorf("%s kept a former store:\n%s", name, got)
		}
		home.Run("mcp", "uninstall", name, "--root", "other")
		wantTree(t, home, before)
	}
}

func TestMovedHomesAndProfiles(t *testing.T) {
	for _, c := range []struct{ agent, env, file, content, want string }{
		{agent: "claude-code", env: "CLAUDE_CONFIG_DIR=~/c", want: "c/.claude.json"},
		{agent: "codex", env: "CODEX_HOME=c", want: "c/config.toml"},
		{agent: "gemini-cli", env: "GEMINI_CLI_HOME=~/g", want: "g/.gemini/settings.json"},
		{agent: "kiro", env: "KIRO_HOME=/", want: ".kiro/settings/mcp.json"},
		{agent: "omp", env: "OMP_PROFILE=work", want: ".omp/profiles/work/agent/mcp.json"},
		{agent: "hermes", env: "HERMES_HOME=~/h/profiles/a", file: "h/profiles/a/active_profile", content: "b", want: "h/profiles/a/config.yaml"},
		{agent: "hermes", file: ".hermes/active_profile", content: "\ufeffwork\r\n", want: ".hermes/profiles/work/config.yaml"},
		{agent: "hermes", file: ".hermes/active_profile", content: "default", want: ".hermes/config.yaml"},
		{agent: "windsurf", file: ".config/devin/other", want: ".config/devin/mcp_config.json"},
		{agent: "cline", env: "CLINE_MCP_SETTINGS_PATH=~/servers.json", want: "servers.json"},
		{agent: "opencode", file: ".config/opencode/opencode.jsonc", want: ".config/opencode/opencode.jsonc"},
	} {
		home := testkit.NewHome(t)
		usual := home.Env
		if c.env != "" {
			home.Env = append(home.Env, c.env)
		}
		if c.file != "" {
			home.Write(c.file, c.content)
		}
		before := homeTree(home)
		wantText(t, home.Run("mcp", "install", c.agent), " in "+home.Path(c.want)+"\n")
		home.Env = usual
		home.Run("mcp", "uninstall", "--yes")
		wantTree(t, home, before)
	}
}

func TestUninstallReachesIdleProfilesAndSecondTables(t *testing.T) {
	home := testkit.NewHome(t)
	home.Write(".hermes/active_profile", "work")
	home.Run("mcp", "install", "hermes")
	home.Write(".hermes/active_profile", "default")
	const opencode = ".config/opencode/opencode.json"
	home.Write(opencode, `{"mcp": {"servers": {"nacre": {"command": ["old", "mcp"]}}}}`)
	home.Run("mcp", "install", "opencode")
	wantText(t, home.Read(opencode), `{"mcp": {"servers": {"nacre": {"command": ["`+testkit.Binary(t)+`", "mcp"]}}}}`)
	home.Run("mcp", "uninstall", "--yes")
	if got := home.Read(opencode); got != `{"mcp": {"servers": {}}}` || !missing(home.Path(".hermes/profiles")) {
		t.Errorf("left: %q", homeTree(home))
	}
}

func TestProjectAndPrint(t *testing.T) {
	home := testkit.NewHome(t)
	home.Write("repo/.git/HEAD", "ref: refs/heads/main\n")
	home.Write("repo/src/main.c", "")
	before := homeTree(home)
	wantText(t, home.Run("mcp", "install", "--print"), `"mcpServers"`, testkit.Binary(t))
	wantText(t, home.Run("mcp", "install", "--print", "pi"), `"exposure": "direct"`)
	for _, verb := range []string{"install", "uninstall"} {
		cmd := home.Command("mcp", verb, "--project")
		cmd.Dir = home.Path("repo/src")
		wantText(t, home.Finish(cmd).Stdout, home.Path("repo/.mcp.json"))
	}
	for hint, args := range map[string][]string{"did you mean gemini-cli?": {"gemini"}, "--print": {"--project", "zed"}} {
		if result := home.Try(append([]string{"mcp", "install"}, args...)...); result.Status != 2 || !strings.Contains(result.Stderr, hint) {
			t.Errorf("%q: %+v", args, result)
		}
	}
	wantTree(t, home, before)
}

// enterHome makes this process see only a throwaway home.
func enterHome(t *testing.T) *testkit.Home {
	home := testkit.NewHome(t)
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		t.Setenv(name, "")
	}
	t.Setenv("HOME", home.Dir)
	return home
}

func TestCheckMCP(t *testing.T) {
	home := enterHome(t)
	cursor, err := agent.Find("cursor")
	home.Check(err)
	home.Check(os.Symlink(testkit.Binary(t), home.Path("link")))
	ours := `"command": "` + home.Path("link") + `", "args": ["mcp"]`
	for fields, want := range map[string]MCPState{
		ours:                        MCPRegistered,
		ours + `, "disabled": true`: MCPDisabled,
		ours + "}":                  MCPUnparsable,
		"":                          MCPAbsent,
		`"command": "/gone/nacre"`:  MCPMissingBinary,
		`"command": "/bin/sh"`:      MCPOtherBinary,
	} {
		home.Write(".cursor/mcp.json", `{"mcpServers": {"nacre": {`+fields+`}}}`)
		server := Server{Binary: testkit.Binary(t)}
		if got := CheckMCP(cursor, server)[0]; got.State != want || (got.Fault == "") != (want == MCPRegistered) {
			t.Errorf("%s: got %+v, want state %d", fields, got, want)
		}
		server.Dirs.Root = "/elsewhere"
		if got := CheckMCP(cursor, server)[0]; want == MCPRegistered && got.State != MCPOtherStore {
			t.Errorf("with another root: %+v", got)
		}
	}
}
