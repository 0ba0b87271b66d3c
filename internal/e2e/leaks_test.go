//go:build unix

package e2e

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"nacre/internal/testkit"
	"nacre/internal/testkit/mockmodel"
	"nacre/internal/testkit/ptyshell"
	"nacre/internal/testkit/transcripts"
	"nacre/internal/tools"
)

// A sting plants a secret of its own through each way in, and watches every way out.
// Each follows a marker that names the way, and that must come out, or its absence would prove nothing.
type sting struct {
	*asker
	t     *testing.T
	agent agent

	mutex   sync.Mutex
	secrets map[string]string // by marker
	arrived map[string]bool
	leaks   map[string]bool
	own     map[string]bool // the user's files, which do hold secrets
}

func (s *sting) plant(way string) (marker, token string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	marker, token = "via"+way+"way", testkit.FakeToken()
	s.secrets[marker] = token
	return marker, token
}

// secret is one that its own shape gives away.
func (s *sting) secret(way string) string {
	marker, token := s.plant(way)
	return marker + " " + token
}

func (s *sting) name(way string) string { return strings.Replace(s.secret(way), " ", "-", 1) }

// password is one that only its label gives away.
func (s *sting) password(way string) string {
	marker, token := s.plant(way)
	return marker + " DB_PASSWORD=" + token[4:24]
}

func (s *sting) owns(name string) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.own[name] = true
	return name
}

// watch ignores case, as the word indexes do.
func (s *sting) watch(wayOut, text string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	text = strings.ToLower(text)
	for marker, token := range s.secrets {
		s.arrived[marker] = s.arrived[marker] || strings.Contains(text, marker)
		if at := strings.Index(text, strings.ToLower(token[10:22])); at >= 0 && !s.leaks[marker+wayOut] {
			s.leaks[marker+wayOut] = true
			s.t.Errorf("the secret %s is in %s: %q", marker, wayOut, text[max(0, at-100):at+12])
		}
	}
}

func (s *sting) watchFiles() {
	_ = filepath.WalkDir(s.Dir, func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(s.Dir, path)
		s.mutex.Lock()
		own := s.own[name]
		s.mutex.Unlock()
		if own && entry.IsDir() {
			return fs.SkipDir
		} else if err == nil && !own && entry.Type().IsRegular() {
			data, _ := os.ReadFile(path) // it may have been temporary
			s.watch(name, strings.TrimPrefix(name, s.dir)+"\n"+string(data))
		}
		return nil
	})
}

func (s *sting) watchLongText() {
	unpacker, err := zstd.NewReader(nil)
	s.Check(err)
	defer unpacker.Close()
	for _, table := range []string{"output", "message", "error"} {
		terms := query(s.Home, bulkDatabase, "CREATE VIRTUAL TABLE temp.terms USING fts5vocab(main, "+table+"_words, row)", "SELECT term FROM terms")
		if s.watch("the terms of "+table, strings.Join(terms, " ")); terms == nil {
			s.t.Errorf("there are no terms of %s", table)
		}
		for _, chunk := range query(s.Home, bulkDatabase, "SELECT data FROM "+table+"_chunks") {
			text, err := unpacker.DecodeAll([]byte(chunk), nil)
			s.Check(err)
			s.watch("a chunk of "+table, string(text))
		}
	}
}

// watchProcesses sees the processes that last. The hooks' brief ones go through a script that logs their arguments.
func (s *sting) watchProcesses() {
	listed, err := exec.Command("ps", "-A", "-ww", "-o", "args=").Output()
	if err != nil {
		return
	}
	for line := range strings.Lines(string(listed)) {
		if strings.HasPrefix(line, testkit.Binary(s.t)) {
			s.watch("a process's arguments", line)
		}
	}
}

func (s *sting) nacre(stdin string, args ...string) string {
	s.t.Helper()
	cmd := s.Command(args...)
	cmd.Dir, cmd.Stdin = s.Path(s.dir), strings.NewReader(stdin)
	result := s.Finish(cmd)
	if s.watch("what "+args[0]+" prints", result.Stdout+result.Stderr); result.Status != 0 && args[0] != "doctor" {
		s.t.Errorf("%q: %+v", args, result)
	}
	return result.Stdout
}

func (s *sting) call(tool string, arguments object) string {
	s.t.Helper()
	text, _ := s.agent.use(tool, arguments)
	s.watch("the result of "+tool, text)
	return text
}

func (s *sting) plantInHistoryFiles() {
	s.Write(s.owns(".zsh_history"), testkit.ZshLine(epoch, "echo "+s.secret("zshfile")))
	s.Write(s.owns(".bash_history"), "env "+s.password("bashfile")+" make\n")
	s.Write(s.owns(".local/share/fish")+"/fish_history", "- cmd: echo "+s.secret("fishfile")+"\n  when: 1700000000\n")
	s.SQL(s.owns(".atuin")+"/data/history.db", testkit.AtuinTable+testkit.AtuinRow(1e18, "echo "+s.secret("atuin"), "/srv/"+s.name("atuindir"), 1))
	s.nacre(encode(s.Home, run("echo "+s.secret("jsonl"), time.Hour, "intent", s.secret("intent"), "host", s.name("host"), "author", s.name("author"))), "import", "-")
}

func (s *sting) plantInShell(t *testing.T, shell string) {
	program := ptyshell.Find(t, shell)
	logger := s.Write("logging-nacre", fmt.Sprintf("#!/bin/sh\necho \"$@\" >>%q\nexec %q \"$@\"\n", s.Path("arguments"), testkit.Binary(t)))
	s.Check(os.Chmod(logger, 0o700))
	s.Write(map[string]string{"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}[shell],
		strings.ReplaceAll(s.Run("init", shell), testkit.Binary(t), logger)+ptyshell.PromptCode(shell))
	s.Write(".local/share/fish/generated_completions/none", "") // or fish starts a long job to fill it
	s.Write(".cache/fish/generated_completions/none", "")
	for _, capture := range []string{"true", "false"} {
		cmd := exec.Command(program)
		cmd.Dir, cmd.Env = s.Path(s.dir), slices.Concat(s.Env, []string{"NACRE_OUTPUT_ENABLED=" + capture})
		session := ptyshell.Open(t, cmd)
		session.Prompt()
		session.Run("true " + s.secret(shell+"hook"+capture))
		if capture == "true" {
			script := s.Write(s.owns("script-"+shell), "echo error: "+s.secret(shell+"output")+"\necho "+s.password(shell+"label")+"\nread line; exit 1")
			session.Send("sh " + script + "\r")
			session.WaitFor(shell + "label")
			s.readPanes(shell + "labelway")
			session.Run("")
		}
		testkit.Eventually(t, "the run", func() bool { return strings.Contains(s.nacre("", "export"), shell+"hook"+capture) })
		s.readPanes("")
		s.watchProcesses()
	}
	if !strings.Contains(s.Read("arguments"), "record") {
		t.Error("no hook's arguments were logged")
	}
}

// plantInTmux uses a pane that has no hook, whose screen and command line are read from outside.
func (s *sting) plantInTmux(t *testing.T) {
	program := ptyshell.Find(t, "tmux")
	tmux := func(args ...string) {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = s.Path(s.dir), s.Env
		expectResult(t, s.Finish(cmd), 0, "")
	}
	script := s.Write(s.owns("server"), "echo "+s.secret("tmux")+"; read line")
	tmux("-f", os.DevNull, "new-session", "-d", "-x", "40", "sh", script, s.secret("tmuxargument"))
	defer tmux("kill-server")
	s.readPanes("tmuxway")
}

func (s *sting) readPanes(until string) {
	testkit.Eventually(s.t, "a pane with "+until, func() bool {
		found := until == ""
		s.call("list_panes", nil)
		s.call("project_briefing", nil)
		s.nacre("", "panes")
		for _, pane := range s.JSON("panes", "--json") {
			s.call("pane_status", object{"pane_id": pane["id"]})
			found = strings.Contains(s.call("read_pane_output", object{"pane_id": pane["id"]}), until) || found
		}
		return found
	})
}

func (s *sting) plantThroughAgents() {
	thread := converse(s.Home, "first", time.Hour)
	thread.dir = s.Path(s.dir)
	s.owns(".claude")
	thread.say("user", "use "+s.secret("prompt")).say("assistant", "set "+s.password("reply")).
		run("echo "+s.secret("call"), "error: "+s.secret("result"), 1).
		result(thread.call("Write", object{"file_path": "/srv/a", "content": s.password("edit")}), s.secret("edited"), 0)
	command, outcome := "echo "+s.secret("agenthook"), printed("got "+s.secret("agenthookoutput"))
	outcome["cwd"] = thread.dir
	hooked := *s.Home // a hook keeps output only while threads are off
	hooked.Env = slices.Concat(s.Env, []string{"NACRE_THREADS_ENABLED=false"})
	for _, name := range []string{"PreToolUse", "PostToolUse"} {
		tell(&hooked, "claude-code", hookEvent(name, "a", command, outcome))
		s.watchFiles()
	}
	s.call("add_todo", object{"text": s.secret("todo")})
	s.call("append_scratchpad", object{"slug": "plan", "text": s.password("scratchpad")})
	s.Append(s.owns(s.dir+"/.nacre/notes/mine.md"), s.secret("typednote"))
	s.call("read_scratchpad", object{"slug": "mine"})
	s.Write(s.dir+"/.nacre/notes/folder.md/file", "") // so that an error names the directory
	s.call("read_scratchpad", object{"slug": "folder"})
	script := s.Write(s.owns("script"), "echo "+s.secret("run")+"; echo error: "+s.password("runerror")+" >&2")
	s.Run("run", "--", "sh", script, s.secret("runargument"))
}

// plantInEveryFormat has each line read before the next is written, so that what is kept of a call in progress is seen too.
func (s *sting) plantInEveryFormat() {
	for _, c := range transcripts.All() {
		secret := s.secret(strings.NewReplacer("-", "", ".", "").Replace(c.Name))
		planter := strings.NewReplacer("make", "make "+secret+" ", "no rule", "no rule "+secret+" ", "Build", "Build "+secret+" ", "the build", "the build "+secret, `/p"`, "/"+secret+`"`)
		for _, file := range c.Files {
			for _, suffix := range []string{"", "-wal", "-shm"} {
				s.Check(os.RemoveAll(s.Path(s.owns(file.Path + suffix)))) // two versions of an agent share a path
			}
		}
		for _, file := range c.Files {
			for _, line := range file.Lines {
				file.Lines = []string{planter.Replace(line)}
				transcripts.Case{Files: []transcripts.File{file}}.Install(s.Home)
				s.call("list_threads", object{"limit": 1})
			}
			s.watch("a transcript's cursor", fmt.Sprint(query(s.Home, bulkDatabase, "SELECT cursor || problem FROM transcripts")))
		}
	}
}

func (s *sting) arrive(ways ...string) {
	for _, way := range ways {
		s.watch("", "via"+way+"way")
	}
}

func (s *sting) plantInPrompts() {
	s.Write(s.owns(".config/nacre/TERMINAL.md"), s.secret("terminalmd")+" !`cat "+s.Write(s.owns("substituted"), s.password("substitution"))+"`")
	s.Write(s.owns(".config/nacre/skills")+"/ship/SKILL.md", "---\ndescription: "+s.secret("skillname")+"\n---\n"+s.secret("skill")+" $ARGUMENTS")
	s.nacre("what is "+s.secret("ai"), "ai", "--print")
	s.nacre("/ship "+s.secret("skillarguments"), "ai", "--print")
	c := s.chat()
	c.say("and "+s.secret("chat"), "No idea.")
	c.leave()
	s.call("ask_history", object{"question": "echo " + s.secret("askhistory")})
}

func (s *sting) plantInGateway() {
	cmd := s.Command("gateway", "serve", "--port", "0")
	log, err := os.Create(s.Path("gateway.log"))
	s.Check(err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr, cmd.Env = log, log, slices.Concat(s.Env, []string{"LOG_LEVEL=trace", "ATUIN_PROXY_TOKEN=sesame"})
	s.Check(cmd.Start())
	defer func() { _ = cmd.Process.Signal(syscall.SIGTERM); _ = cmd.Wait() }()
	testkit.Eventually(s.t, "the gateway", func() bool { return strings.Contains(s.Read("gateway.log"), "ai.api_token") })
	url := regexp.MustCompile(`ai.endpoint (\S+)`).FindStringSubmatch(s.Read("gateway.log"))[1]
	body := encode(s.Home, object{
		"messages": []object{
			{"role": "user", "content": s.secret("gatewayprompt")},
			{"role": "assistant", "content": []object{{"type": "tool_use", "id": "c", "name": "execute_shell_command", "input": object{"command": "env " + s.password("gatewaycall")}}}},
			{"role": "user", "content": []object{{"type": "tool_result", "tool_use_id": "c", "content": "one\n" + s.password("gatewayresult")}}},
		},
		"context":    object{"pwd": "/" + s.name("gatewaydir"), "last_command": "echo " + s.secret("gatewaylast")},
		"config":     object{"user_contexts": []object{{"path": "/" + s.name("gatewaypath"), "data": s.password("gatewayfile")}}},
		"session_id": s.name("gatewaysession"),
	})
	for path, status := range map[string]int{"/api/cli/chat?" + s.name("gatewayquery"): http.StatusOK, "/" + s.name("gatewayroute"): http.StatusNotFound} {
		request, err := http.NewRequest(http.MethodPost, url+path, bytes.NewReader([]byte(body)))
		s.Check(err)
		request.Header = http.Header{"Authorization": {"Bearer sesame"}, "Content-Type": {"application/json"}, "User-Agent": {s.secret(fmt.Sprint("gatewayagent", status))}}
		response, err := http.DefaultClient.Do(request)
		s.Check(err)
		reply, err := io.ReadAll(response.Body)
		if _ = response.Body.Close(); err != nil || response.StatusCode != status {
			s.t.Errorf("got %s: %s, %v", response.Status, reply, err)
		}
	}
	s.arrive("gatewaysession", "gatewayquery", "gatewayroute", "gatewayagent200", "gatewayagent404") // a log may leave these out
	if !strings.Contains(s.Read("gateway.log"), "viagatewaypromptway") {
		s.t.Error("the log has no prompts, so their secrets' absence would prove nothing")
	}
}

func (s *sting) askEverything() {
	s.Write(s.dir+"/.git/logs/HEAD", fmt.Sprintf("%040d %040d A <a@b> %d +0000\tcommit: %s\n", 1, 2, time.Now().Unix(), s.secret("commit")))
	for _, tool := range tools.All() {
		arguments := object{"terms": "error", "question": "echo", "slug": "plan", "text": "note", "status": "done", "limit": 100, "since": "9y", "dir": s.Path(s.dir)}
		switch tool.Name {
		case "read_thread":
			arguments["id"] = "first"
		case "set_todo_status":
			arguments["id"] = "1"
		}
		s.call(tool.Name, arguments)
		s.call(tool.Name, object{})
	}
	s.call("search_history", object{"query": "echo", "mode": "hybrid", "around": 60})
	for _, run := range s.JSON("export") {
		s.call("read_output", object{"id": run["id"]})
		s.call("find_fix", object{"id": run["id"]})
	}
	for _, args := range []string{"search --limit 0", "output search error", "threads list", "threads read first", "todos", "brief", "stats", "doctor"} {
		s.nacre("", strings.Fields(args)...)
	}
}

func TestNoPlantedSecretComesOut(t *testing.T) {
	t.Parallel()
	s := &sting{asker: newAsker(t, mockmodel.Answers(nil)), t: t, secrets: map[string]string{}, arrived: map[string]bool{}, leaks: map[string]bool{}, own: map[string]bool{}}
	everythingOn(s.Home)
	s.Append(".config/nacre/config.toml", "server_model = 'mock'\n")
	sockets, err := os.MkdirTemp("/tmp", "") //nolint:usetesting // a socket's path must be short
	s.Check(err)
	defer os.RemoveAll(sockets)
	s.Env = append(s.Env, "TMPDIR="+filepath.Dir(s.Write("tmp/none", "")), "TMUX_TMPDIR="+sockets)
	s.dir = s.name("directory")
	s.Write(s.owns(s.dir+"/.git")+"/HEAD", "ref: refs/heads/"+s.name("branch")+"\n")
	server := s.Command("mcp")
	server.Dir = s.Path(s.dir)
	s.agent = connectTo(t, server)

	s.plantInHistoryFiles()
	for _, shell := range []string{"bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) { s.plantInShell(t, shell) })
		s.watchFiles()
	}
	t.Run("tmux", s.plantInTmux)
	s.plantThroughAgents()
	s.plantInEveryFormat()
	s.plantInPrompts()
	s.plantInGateway()
	s.watchFiles()
	s.watchProcesses()
	s.nacre("", "ask", "echo "+s.secret("ask"))

	s.nacre("", "maintain")
	s.askEverything()
	s.watchFiles()
	s.watchLongText()
	for _, request := range s.model.Requests() {
		s.watch("a request to the model", fmt.Sprint(request.Header, request.Body))
	}
	for marker := range s.secrets {
		if !s.arrived[marker] {
			t.Errorf("%s never arrived", marker)
		}
	}
}
