package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

const ours = "nacre"

// A contender is a program and how to ask it for each job. It sits out of any
// measurement whose fields it leaves empty.
type contender struct {
	name    string
	program string
	files   map[string]string // written into each new home
	env     []string
	prepare []string // run once in each new home, untimed

	imports []string // reads ~/.zsh_history
	settle  []string // returns when background work is done
	data    []string // directories that hold its store and indexes

	search  []string // the query is added
	filter  bool     // it reads the distinct commands on standard input, and prints every match
	noMatch int      // its exit status when nothing matches

	serve   []string // starts its MCP server
	tool    string
	follows bool // the server notices lines added to the history file

	hooks     bool     // "init SHELL" prints a hook
	runs      []string // prints a line for each stored run
	succeeded string   // is in that line if the run's exit status is known to be 0
	picker    bool     // the hook binds Ctrl-R

	assistantFiles map[string]string // take the place of files, to bind ?; %s is a model server
	assistantReady string            // is drawn with the input line

	captureFiles map[string]string // take the place of files, to turn capture on
	wrapper      []string          // starts $SHELL under its recorder, if the hook does not
	findOutput   []string          // prints the kept output around a word, which is added

	readThreads   []string // reads the transcripts under ~/.claude
	searchThreads []string // the query is added
	threadsTool   string

	gateway []string // serves Atuin's AI protocol, as Atuin AI Proxy's variables say

	daemon  []string // runs it in the foreground
	health  []string // asks after it
	healthy string   // is in the answer once it is ready

	path string
}

const (
	atuinConfig = "update_check = false\nauto_sync = false\n"
	atuinDaemon = "[daemon]\nenabled = true\nautostart = false\n"
)

var (
	atuinEnv  = []string{"ATUIN_SESSION=00000000000070008000000000000000"}
	atuinRuns = []string{"history", "list", "--format", "exit={exit} {command}"}
)

var contenders = []contender{{
	name: ours, program: "nacre",
	imports: []string{"import"}, settle: []string{"maintain"},
	data:   []string{dataFolder, ".cache/nacre"},
	search: []string{"search", "--limit", "20"},
	serve:  []string{"mcp"}, tool: "search_history", follows: true,
	hooks: true, runs: []string{"export"}, succeeded: `"exit":0`, picker: true,
	assistantFiles: map[string]string{".config/nacre/config.toml": "[llm]\nmodel = 'none'\nbase_url = '%s'\n"}, assistantReady: "/help",
	captureFiles: map[string]string{".config/nacre/config.toml": "[output]\nenabled = true\n"},
	findOutput:   []string{"output", "search"},
	readThreads:  []string{"config", "enable", "threads"}, searchThreads: []string{"threads", "search"}, threadsTool: "search_threads",
	gateway: []string{"gateway", "serve"},
}, {
	name: "Atuin", program: "atuin",
	files: map[string]string{".atuin/config.toml": atuinConfig},
	env:   atuinEnv, prepare: atuinRuns,
	imports: []string{"import", "zsh"}, data: []string{".atuin/data"},
	search: []string{"search", "--limit", "20"}, noMatch: 1,
	serve: []string{"mcp"}, tool: "atuin_history",
	hooks: true, runs: atuinRuns, succeeded: "exit=0", picker: true,
	assistantFiles: map[string]string{".atuin/config.toml": atuinConfig + "[ai]\nenabled = true\nendpoint = '%s'\napi_token = 'none'\n"}, assistantReady: "message",
}, {
	name: "Atuin with its daemon", program: "atuin",
	files: map[string]string{".atuin/config.toml": atuinConfig + atuinDaemon},
	env:   atuinEnv, prepare: atuinRuns,
	hooks: true, runs: atuinRuns, succeeded: "exit=0",
	daemon: []string{"daemon", "start"}, health: []string{"daemon", "status"}, healthy: "Healthy: true",
	captureFiles: map[string]string{".atuin/config.toml": atuinConfig + atuinDaemon + "[pty_proxy]\nenabled = true\n[output]\nenabled = true\n"},
	findOutput:   []string{"output", "search", "--limit", "20", "-C", "0"},
	readThreads:  []string{"threads", "import"}, searchThreads: []string{"threads", "search"}, threadsTool: "atuin_threads_search",
}, {
	name: "deja-vu", program: "deja",
	readThreads: []string{"index"}, searchThreads: []string{"search"},
}, {
	name: "backscroll", program: "backscroll",
	wrapper: []string{"run"}, findOutput: []string{"search", "-C", "0"},
}, {
	name: "terminal-history-mcp", program: "terminal-history-mcp",
	imports: []string{"index"}, data: []string{".terminal-history-mcp"},
	serve: []string{}, tool: "search_history",
}, {
	name: "Atuin AI Proxy", program: "atuin-ai-proxy",
	gateway: []string{"serve"},
}, {
	name: "fzf", program: "fzf",
	search: []string{"--read0", "--scheme=history", "--filter"}, filter: true, noMatch: 1,
}}

// findContenders builds nacre and looks for the others on PATH.
func (b *bench) findContenders() error {
	built := filepath.Join(b.dir, "bin", "nacre")
	log.Print("building nacre")
	build := exec.Command("go", "build", "-o", built, "nacre/cmd/nacre")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building nacre: %w\n%s", err, out)
	}
	for _, c := range contenders {
		var err error
		if c.name == ours {
			c.path = built
		} else if c.path, err = exec.LookPath(c.program); err != nil {
			log.Printf("%s is not on PATH, so %s is left out", c.program, c.name)
			continue
		}
		b.contenders = append(b.contenders, &c)
	}
	return nil
}

// nacre is always there, and first.
func (b *bench) nacre() *contender { return b.contenders[0] }

// those gives the contenders that can do a job.
func (b *bench) those(can func(*contender) bool) []*contender {
	return slices.DeleteFunc(slices.Clone(b.contenders), func(c *contender) bool { return !can(c) })
}
