//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"nacre/internal/testkit"
)

func newHome(t *testing.T) *testkit.Home {
	t.Helper()
	t.Parallel()
	return testkit.NewHome(t)
}

func encode(home *testkit.Home, value any) string {
	data, err := json.Marshal(value)
	home.Check(err)
	return string(data)
}

func hookEvent(name, id, command string, more object) object {
	event := object{
		"hook_event_name": name, "session_id": "first", "cwd": "/srv/app", "tool_name": "Bash", "tool_use_id": id,
		"tool_input": object{"command": command, "description": "Try it"},
	}
	maps.Copy(event, more)
	return event
}

// tell runs the recorder as a hook does, but waits for it.
func tell(home *testkit.Home, agent string, event object) {
	home.T.Helper()
	cmd := home.Command("hook", "record", agent)
	cmd.Stdin = strings.NewReader(encode(home, event))
	if result := home.Finish(cmd); result != (testkit.Result{}) {
		home.T.Fatalf("got %+v", result)
	}
}

// tellBoth reports a call before and after it.
func tellBoth(home *testkit.Home, agent, name, id, command string, more object) {
	home.T.Helper()
	tell(home, agent, hookEvent("PreToolUse", id, command, nil))
	tell(home, agent, hookEvent(name, id, command, more))
}

func printed(output string) object { return object{"tool_response": object{"stdout": output}} }

func runFacts(home *testkit.Home, keys ...string) (rows []string) {
	for _, run := range home.JSON("export") {
		var row []string
		for _, key := range keys {
			row = append(row, fmt.Sprint(run[key]))
		}
		rows = append(rows, strings.Join(row, " "))
	}
	return rows
}

func TestClaudeCodesHookRecordsOnlyWhatRan(t *testing.T) {
	home := newHome(t)
	tellBoth(home, "claude-code", "PostToolUse", "a", "cd sub", object{"cwd": "/srv/app/sub", "tool_response": object{}})
	tellBoth(home, "claude-code", "PostToolUseFailure", "b", "make", object{"error": "Exit code 3\nbroken"})
	tellBoth(home, "claude-code", "PostToolUse", "c", "grep x y", object{"tool_response": object{"exitMeaning": "no_match"}})
	tellBoth(home, "claude-code", "PostToolUse", "d", "serve", object{"tool_response": object{"backgroundTaskId": "1"}})
	tellBoth(home, "claude-code", "PostToolUseFailure", "e", "invalid", object{"error": "InputValidationError"})
	tell(home, "claude-code", hookEvent("PreToolUse", "f", "refused", nil))
	tell(home, "claude-code", hookEvent("PostToolUse", "g", "another tool", object{"tool_name": "mcp__remote__run"}))
	tell(home, "claude-code", hookEvent("postToolUse", "h", "by Cursor", object{"tool_name": "Shell", "cursor_version": "3"}))
	tell(home, "claude-code", hookEvent("PostToolUse", "i", "cd ..", object{"cwd": "/srv", "duration_ms": 7, "tool_response": object{}}))
	expect(t, runFacts(home, "command", "exit", "cwd", "author", "intent"),
		"cd sub 0 /srv/app claude-code Try it", "make 3 /srv/app claude-code Try it", "grep x y 1 /srv/app claude-code Try it",
		"serve <nil> /srv/app claude-code Try it", "cd .. 0 <nil> claude-code Try it")
	expect(t, home.Commands("search", "--author", "agent", "--failed", "--json"), "grep x y", "make")
	expectResult(t, home.Try("output", "search", "broken"), 1, "nacre config enable output")
}

func TestGrokRunningClaudeCodesHookIsGrok(t *testing.T) {
	home := newHome(t)
	home.Run("config", "enable", "output")
	tell(home, "claude-code", hookEvent("PostToolUse", "a", "ls missing", object{
		"hookEventName": "post_tool_use", "tool_name": "run_terminal_command", "duration_ms": 7,
		"tool_response": object{"exit_code": 2, "output": []int{110, 111}, "output_for_prompt": "exit: 2\nno such file\n", "current_dir": "/srv/lib"},
	}))
	expect(t, runFacts(home, "author", "exit", "cwd", "duration_ms"), "grok 2 /srv/lib 7")
	expect(t, []string{home.Run("output", "show", "--raw")}, "no such file\n")
}

func TestCodexsHookTakesTheStatusFromTheTranscript(t *testing.T) {
	home := newHome(t)
	rollout := home.Write("rollout.jsonl", `{"payload":{"item":{"id":"a","exit_code":4}}}`+"\n"+`{"payload":{"item":{"id":"ab","exit_code":0}}}`+"\n")
	tellBoth(home, "codex", "PostToolUse", "a", "make", object{"tool_response": "broken\n", "transcript_path": rollout})
	tellBoth(home, "codex", "PostToolUse", "b", "make all", object{"tool_response": "", "transcript_path": nil})
	expect(t, runFacts(home, "command", "exit", "author"), "make 4 codex", "make all <nil> codex")
}

func TestAHookKeepsToThePrivacyRules(t *testing.T) {
	home := newHome(t)
	token, word := testkit.FakeToken(), randomWord()
	home.Write(".config/nacre/config.toml", "[output]\nenabled = true\n[history]\nignore = ['^vault']\nignore_dirs = ['/private']\n")
	tellBoth(home, "claude-code", "PostToolUse", "a", "deploy --token "+token, printed("sent "+token))
	tellBoth(home, "claude-code", "PostToolUse", "b", "pass show bank", printed(word))
	tellBoth(home, "claude-code", "PostToolUse", "c", "vault status "+word, printed(word))
	tell(home, "claude-code", hookEvent("PreToolUse", "d", "cd /srv # "+word, object{"cwd": "/private/" + word}))
	tell(home, "claude-code", hookEvent("PostToolUse", "d", "cd /srv # "+word, printed(word)))
	tell(home, "claude-code", hookEvent("PreToolUse", "e", "refused "+word, nil))
	home.Run("pause")
	tellBoth(home, "claude-code", "PostToolUse", "f", "echo "+word, printed(word))
	if files := append(home.FilesHolding(token), home.FilesHolding(word)...); files != nil {
		t.Errorf("a secret is in %q", files)
	}
	expect(t, runFacts(home, "exit"), "0", "0")
	expectResult(t, home.Try("output", "search", "sent"), 0, "deploy --token")
	expectResult(t, home.Try("output", "show"), 0, "withheld")
	home.Run("forget", "--dir", "/srv/app", "--yes")
	if files := home.FilesHolding("/srv/app"); files != nil {
		t.Errorf("the directory is still in %q", files)
	}
}

func TestACommandSeenByHookAndTranscriptIsOneRun(t *testing.T) {
	for _, hookFirst := range []bool{true, false} {
		t.Run(fmt.Sprint("hook first ", hookFirst), func(t *testing.T) {
			home := homeWithThreads(t)
			c := converse(home, "first", time.Minute) // as if each had waited that long for approval
			ask := func(id, command string) {
				c.say("assistant", []object{{"type": "tool_use", "id": id, "name": "Bash", "input": object{"command": command}}})
			}
			steps := []func(){func() {
				for _, command := range []string{"make", "make test", "make"} {
					tellBoth(home, "claude-code", "PostToolUse", "constant", command, printed("done"))
				}
				tellBoth(home, "claude-code", "PostToolUse", "other", "wrapper git status", printed("clean"))
			}, func() {
				for _, command := range []string{"make", "make test", "make"} {
					ask("constant", command)
					c.result("constant", "done", 0)
				}
				ask("other", "git status")
				c.clock = time.Now().Add(time.Hour)
				c.result("other", "clean", 0)
			}}
			if !hookFirst {
				steps[0], steps[1] = steps[1], steps[0]
			}
			steps[0]()
			ids := runFacts(home, "id")
			home.Run("forget", ids[1], "--yes")
			steps[1]()
			expect(t, runFacts(home, "id", "command"), ids[0]+" make", ids[2]+" make", ids[3]+" git status")
			expect(t, c.texts(), "make done", "make done", "git status clean")
		})
	}
}

func installedCommand(home *testkit.Home, file string) string {
	var settings struct {
		Hooks struct {
			PostToolUse []struct{ Hooks []struct{ Command string } }
		}
	}
	home.Check(json.Unmarshal([]byte(home.Read(file)), &settings))
	return settings.Hooks.PostToolUse[0].Hooks[0].Command
}

func TestAnInstalledHookNeverFailsOrWaits(t *testing.T) {
	home := newHome(t)
	binary := home.Path("it's $here", "nacre")
	home.Check(os.Mkdir(home.Path("it's $here"), 0o700))
	home.Check(os.Symlink(testkit.Binary(t), binary))
	agentsEnv := home.Env
	home.Env = append(home.Env[:len(home.Env):len(home.Env)], "XDG_DATA_HOME="+home.Path("my data"))
	install := home.Command("hook", "install", "claude-code")
	install.Path, install.Args[0] = binary, binary
	expectResult(t, home.Finish(install), 0, "restart Claude Code")
	fire := func(shell string) {
		t.Helper()
		cmd := exec.Command(shell, "-c", installedCommand(home, ".claude/settings.json"))
		event := hookEvent("PostToolUse", shell, "echo "+shell, printed(strings.Repeat("more than a pipe holds\n", 20_000)))
		cmd.Env, cmd.Stdin = agentsEnv, strings.NewReader(encode(home, event))
		if result := home.Finish(cmd); result != (testkit.Result{}) {
			t.Errorf("%s gave %+v", shell, result)
		}
	}
	for _, shell := range []string{"sh", "bash", "zsh", "fish"} {
		if _, err := exec.LookPath(shell); err == nil {
			fire(shell)
			testkit.Eventually(t, "the run", func() bool { return strings.Contains(home.Run("export"), "echo "+shell) })
		}
	}
	expectResult(t, home.Try("doctor"), 1, "hooked in ~/.claude/settings.json")

	home.Check(os.Remove(binary))
	fire("sh")
	expectResult(t, home.Try("doctor"), 1, "run: nacre hook install claude-code")
	home.Check(syscall.Mkfifo(home.Path("release"), 0o600))
	home.Check(os.WriteFile(binary, []byte("#!/bin/sh\necho noise; read line <\"$HOME/release\"; exit 2\n"), 0o700))
	fire("sh")
	home.Write("release", "\n")
}

func TestUninstallingAnAgentsHookGivesTheFileBack(t *testing.T) {
	const theirs = `{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}`
	for name, text := range map[string]string{
		"empty":       "{ }\n",
		"other keys":  "\ufeff{\r\n\t\"model\": \"x\"\r\n}",
		"empty lists": `{"hooks": {"PreToolUse": []}}`,
		"other hooks": "{\n  \"hooks\": {\n    \"PostToolUse\": [\n      " + theirs + "\n    ],\n    \"PreToolUse\": [" + theirs + "]\n  }\n}\n",
	} {
		t.Run(name, func(t *testing.T) {
			home := newHome(t)
			home.Write(".claude/settings.json", text)
			home.Run("hook", "install", "claude-code")
			home.Run("hook", "install", "claude-code", "--root", home.Path("moved"))
			expectResult(t, home.Try("hook", "install", "claude-code", "--root", home.Path("moved")), 0, "already")
			hooked := home.Read(".claude/settings.json")
			if strings.Count(hooked, "hook record") != 3 || strings.Count(hooked, "--root") != 3 || strings.Index(hooked, "lint") > strings.Index(hooked, "nacre") {
				t.Errorf("got %s", hooked)
			}
			home.Run("hook", "uninstall", "claude-code")
			expect(t, []string{home.Read(".claude/settings.json")}, text)
		})
	}
}

func TestUninstallingKeepsAHandlerAddedToOurGroup(t *testing.T) {
	home := newHome(t)
	home.Run("hook", "install", "claude-code")
	home.Write(".claude/settings.json", strings.Replace(home.Read(".claude/settings.json"), `"hooks": [`, `"hooks": [{"command": "lint"},`, 1))
	home.Run("hook", "uninstall", "claude-code")
	expect(t, []string{strings.Join(strings.Fields(home.Read(".claude/settings.json")), "")}, `{"hooks":{"PreToolUse":[{"matcher":"Bash","hooks":[{"command":"lint"}]}]}}`)
}

func TestAFileThatCannotTakeTheHookIsLeftAlone(t *testing.T) {
	home := newHome(t)
	for _, c := range []struct{ agent, file, text, cause string }{
		{"claude-code", ".claude/settings.json", "{\n// mine\n}", "line 2"},
		{"codex", ".codex/hooks.json", `{"hooks": {"PostToolUse": "x"}}`, "should hold a list"},
		{"pi", ".pi/agent/extensions/nacre.ts", "// mine\n", "did not write"},
	} {
		home.Write(c.file, c.text)
		expectResult(t, home.Try("hook", "install", c.agent), 1, c.cause)
		expectResult(t, home.Try("hook", "uninstall", c.agent), 0, "has no hook")
		expect(t, []string{home.Read(c.file)}, c.text)
	}
	expectResult(t, home.Try("hook", "install", "claude"), 2, "claude-code, codex, opencode, pi")
}

func TestCodexsTrustIsLeftToTheUser(t *testing.T) {
	home := newHome(t)
	expectResult(t, home.Try("hook", "install", "codex"), 0, "/hooks")
	if _, err := os.Stat(home.Path(".codex/config.toml")); err == nil {
		t.Error("the file of trusted hooks was written")
	}
	expectResult(t, home.Try("doctor"), 1, "until you trust it")
	for _, event := range []string{"pre_tool_use", "post_tool_use"} {
		home.Append(".codex/config.toml", fmt.Sprintf("[hooks.state.\"%s:%s:0:0\"]\ntrusted_hash = 'x'\n", home.Path(".codex/hooks.json"), event))
	}
	if report := home.Try("doctor").Stdout; !strings.Contains(report, "hooked in ~/.codex/hooks.json") {
		t.Errorf("got %s", report)
	}
}

func TestUndoingSetupRemovesAgentsHooks(t *testing.T) {
	home := newHome(t)
	usual := home.Env
	home.Env = append(home.Env[:len(home.Env):len(home.Env)], "CODEX_HOME="+home.Path("elsewhere"))
	for _, agent := range []string{"claude-code", "codex", "opencode", "pi"} {
		home.Run("hook", "install", agent)
	}
	home.Env = usual
	if report := home.Run("setup", "--undo"); strings.Count(report, "unhooked in") != 4 {
		t.Errorf("got %s", report)
	}
	if left, _ := os.ReadDir(home.Dir); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}
