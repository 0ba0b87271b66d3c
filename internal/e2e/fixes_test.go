package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"nacre/internal/testkit"
)

func missingModule(name string) string {
	return "Traceback (most recent call last):\n  File \"/app/a.py\", line 3, in <module>\n    import " + name + "\nModuleNotFoundError: No module named '" + name + "'\n"
}

func (term *terminal) did(commands ...string) {
	for _, command := range commands {
		term.ran(command, 0, "")
	}
}

func commandsOf(list any) (commands []string) {
	for _, each := range list.([]any) {
		commands = append(commands, each.(object)["command"].(string))
	}
	return commands
}

func TestAFixIsFoundByTextByIDAndByDefault(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	term.ran("python a.py", 1, missingModule("yaml"))
	term.did("pip install yml")
	failed := term.ran("python a.py", 1, missingModule("yaml"))
	term.did("ls", "git status")
	term.dir = "/elsewhere"
	term.did("npm install")
	term.dir = "/app"
	term.did("pip install pyyaml", "cd .")
	passed := term.ran("python a.py", 0, "")
	term.dir = "/other"
	other := term.ran("python b.py", 1, missingModule("toml"))
	again := term.ran("./job", 1, "starting\n"+missingModule("yaml"))
	for _, args := range [][]string{{}, {again}, {"--id", again[:6]}, {"No module named 'yaml'"}, {"\x1b[31m" + strings.ReplaceAll(missingModule("yaml"), "\n", "\r\n")}} {
		best := term.JSON(append([]string{"fix", "--json"}, args...)...)[0]
		expect(t, []string{best["id"].(string), best["pass"].(object)["id"].(string)}, failed, passed)
		expect(t, commandsOf(best["steps"]), "pip install pyyaml")
		expect(t, commandsOf(best["tried"]), "pip install yml")
	}
	client := connect(t, term.Home)
	client.answer("find_fix", object{}, "1. Fixed.", "| pip install pyyaml", "Passed [id:"+passed)
	client.answer("find_fix", object{"id": other}, "No earlier failure")
	client.answer("find_fix", object{"error": "No module named 'toml'"}, "1. Never fixed")
	client.refusal("find_fix", object{"id": passed}, "passed")
	client.refusal("find_fix", object{"error": "12 /"}, "no words")
	for _, mistyped := range []string{"zz9zz9zz", failed[:10] + "o1"} {
		client.refusal("find_fix", object{"error": mistyped}, "no run has the id "+mistyped)
	}
	expectResult(t, term.Try("fix", "--id", again, "text"), 2, "not both")

	term.Run("forget", "--yes", other)
	client.answer("find_fix", object{"error": "No module named 'toml'"}, "No earlier failure")
	expect(t, term.FilesHolding("toml"))
}

func TestHowAFailureEnded(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	term.ran("make test", 2, "Error: the socket hung up\n")
	term.did("ls", "make test")
	term.ran("git push", 128, "fatal: The current branch one has no upstream branch.\n")
	term.did("git push -u origin one")
	term.ran("serve", 1, "listen tcp :8080: bind: address already in use\n")
	term.dir = "/elsewhere"
	term.did("kill 4242")
	term.dir = "/app"
	term.capture(term.begin("serve"), "listening\n")
	term.ran("cargo build", 101, "error: could not find `Cargo.toml` in `/app` or any parent directory\n")
	term.did("cargo clean")
	client := connect(t, term.Home)
	client.answer("find_fix", object{"error": "socket hung up"}, "Passed with nothing in between")
	client.answer("find_fix", object{"error": "fatal: The current branch two has no upstream branch."}, "command changed", "| git push -u origin one")
	client.answer("find_fix", object{"error": "listen tcp :9090: bind: address already in use"}, "Probably fixed", "| kill 4242", `has "port 8080" where this one has "port 9090"`)
	client.answer("find_fix", object{"error": "error: could not find `Cargo.toml` in `/b` or any parent directory"}, "Never fixed")
}

func TestTheFixThatWorkedMostOftenComesFirst(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	for _, fix := range []string{"npm ci", "npm ci", "rm -rf node_modules"} {
		term.ran("npm test", 1, "Error: Cannot find module 'jest'\n")
		term.did(fix, "npm test")
	}
	fixes := term.JSON("fix", "--json", "Cannot find module 'jest'")
	expect(t, column(fixes, "times"), "2", "1")
	expect(t, commandsOf(fixes[0]["steps"]), "npm ci")
}

func TestAnAgentsFixComesWithItsEditsAndItsWords(t *testing.T) {
	home := homeWithThreads(t)
	talk := converse(home, "first", day).say("user", "build it").run("cd /srv/app && go build ./... 2>&1 | tail -5", "# app\n./a.go:3:9: undefined: parseFlags\n", 0)
	talk.say("assistant", "It was renamed.").result(talk.call("Edit", object{"old_string": "parseFlags()", "new_string": "parseArgs()", "file_path": "/srv/app/a.go"}), "done", 0)
	talk.run("go build ./...", "", 0).say("assistant", "It builds now.")
	connect(t, home).answer("find_fix", object{"error": "cmd/b.go:70:2: undefined: parseFlags"},
		"1. Fixed.", "| /srv/app/a.go\n| - parseFlags()\n| + parseArgs()\n", "message=3:\n| It was renamed.", "| It builds now.")
}

func TestWithoutOutputAFixIsMatchedOnTheCommand(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	ran := func(command string, minutes time.Duration, exit int, commit string) object {
		return run(command, minutes*time.Minute, "exit", exit, "cwd", "/app", "commit", strings.Repeat(commit, 40))
	}
	home.ImportRuns(ran("make", 9, 2, "a"), ran("git pull", 8, 0, "a"), ran("make", 7, 0, "b"), ran("make", 1, 2, "b"))
	client := connect(t, home)
	client.answer("find_fix", object{}, "weaker", "| git pull", "| bbbbbbbb", "nacre config enable output")
	client.refusal("find_fix", object{"error": "it broke"}, "nacre config enable output")
}

func TestNewRulesMaskAStoredError(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	term.ran("deploy", 1, "error: tenant zebra77 is locked\n")
	expect(t, column(term.JSON("fix", "--json", "tenant zebra77"), "ending"), "never_passed")
	term.Run("scrub", "add", "--yes", `zebra\d+`)
	expect(t, term.FilesHolding("zebra77"))
	if text := term.Run("fix", "is locked"); strings.Contains(text, "zebra") || !strings.Contains(text, "Never fixed") {
		t.Error(text)
	}
}

// repository is a real one, in which nacre records real commands.
type repository struct{ *testkit.Home }

func newRepository(t *testing.T) repository {
	t.Helper()
	t.Parallel()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	r := repository{testkit.NewHome(t)}
	r.Run("config", "enable", "output")
	r.Write(".gitconfig", "[user]\nname = dev\nemail = dev@example.com\n")
	r.Write("app/test.sh", "echo checking; test ! -e broken || { echo 'a.c:3:1: error: x undeclared'; echo 'make: *** [all] Error 1'; exit 2; }\n")
	r.record("git", "init", "-qb", "main")
	r.commit("Begin")
	return r
}

func (r repository) command(args ...string) *exec.Cmd {
	cmd := r.Command(args...)
	cmd.Dir = r.Path("app")
	return cmd
}

func (r repository) record(args ...string) {
	time.Sleep(20 * time.Millisecond) // files' times are coarser than runs'
	r.Finish(r.command(append([]string{"run", "--"}, args...)...))
	time.Sleep(20 * time.Millisecond)
}

func (r repository) commit(subject string) {
	r.record("sh", "-c", "git add -A && git commit -qm '"+subject+"'")
}

func TestABriefingAndAFailureTellWhatChanged(t *testing.T) {
	r := newRepository(t)
	client, here := connect(t, r.Home), object{"dir": r.Path("app")}
	r.record("sh", "test.sh")
	client.answer("project_briefing", here, "branch=main", "test: passed", "| sh test.sh\nno file has changed since", "nacre config enable threads")
	r.Write("app/broken", "")
	client.answer("project_briefing", here, `changed since: 1 file, "broken"`)
	r.commit("Break it")
	r.record("sh", "test.sh")
	client.answer("read_output", object{}, "Last passed here", "Then: commit=", "New since that run: lines 2-3 of this output.", `1 file, "broken"`, "commit: Break it")
	r.Finish(r.command("todos", "add", "mend it"))
	client.answer("project_briefing", here, "test: failed", "not passed since", "error:\n| a.c:3:1: error: x undeclared\n\n", "id=1 status=open\n| mend it")
	r.record("rm", "broken")
	r.commit("Mend it")
	r.record("sh", "test.sh")
	if text := client.answer("project_briefing", here, "test: passed"); strings.Contains(text, "not passed since") || strings.Contains(text, "Flaky") {
		t.Error(text)
	}
	if text := client.answer("find_fix", object{"error": "x undeclared"}, "| rm broken", "commit: Mend it"); strings.Contains(text, "Break it") {
		t.Error(text)
	}
	client.refusal("project_briefing", object{"dir": r.Path("nowhere")}, "not a directory")
}

// TestListening is the server of the next test.
func TestListening(t *testing.T) {
	if os.Getenv("LISTEN") == "" {
		t.Skip("only as a child")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	_, _ = os.Stdin.Read(make([]byte, 1))
}

func TestABriefingHasWhatIsRunningWithItsPort(t *testing.T) {
	r := newRepository(t)
	self, err := os.Executable()
	r.Check(err)
	server := r.command("run", "--", "env", "LISTEN=1", self, "-test.run=^TestListening$")
	input, _ := server.StdinPipe()
	output, _ := server.StdoutPipe()
	r.Check(server.Start())
	defer func() { _, _ = input.Close(), server.Wait() }()
	var port string
	_, err = fmt.Fscan(output, &port)
	r.Check(err)
	testkit.Eventually(t, "the port", func() bool { return strings.Contains(r.Finish(r.command("brief")).Stdout, "ports="+port) })
}

func TestFlakyIsNotTheSameAsBeingWorkedOn(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	for round := range 3 {
		term.ran("npm run e2e", 1, fmt.Sprintf("Error: timed out after %dms\n", 500+round))
		term.did("npm run lint", "npm run e2e")
	}
	for _, name := range []string{"a", "b", "c"} {
		term.ran("go test", 1, "./a.go:1:1: undefined: "+name+"\n")
		term.did("go test")
		term.ran("make", 2, "a.c:1:1: error: bad\n")
		term.did("vim a.c", "make", "vim a.c")
	}
	term.ran("pytest -k one", 1, "")
	term.ran("npm run biuld", 1, "npm error Missing script: \"biuld\"\n")
	term.did("pytest", "npm run build")
	briefing := term.JSON("brief", "--json", "--dir", "/app")[0]
	expect(t, commandsOf(briefing["flaky"]), "npm run e2e")
	expect(t, commandsOf(briefing["failures"]))
}

func TestABriefingSinceLeavesOutTheOldAndTheCallersOwn(t *testing.T) {
	home := homeWithThreads(t)
	converse(home, "old", 3*day).say("user", "the old goal").run("cargo build", "", 0)
	converse(home, "other", time.Hour).say("user", "the other goal").run("npm install left-pad", "", 0).run("npm test", "Error: boom\n", 1)
	converse(home, "mine", time.Minute).say("user", "my goal").run("npm install right-pad", "", 0)
	home.Env = append(home.Env, "CLAUDE_CODE_SESSION_ID=mine")
	text := connect(t, home).answer("project_briefing", object{"dir": "/srv/app", "since": "1d"})
	expect(t, recorded(text), "npm test", "Error: boom", "npm install left-pad", "the other goal")
}

func TestABriefingStaysUnderFourKilobytes(t *testing.T) {
	home := homeWithThreads(t)
	long := strings.Repeat(" é\x01\n[id:x]", 200)
	for i := range 4 {
		talk := converse(home, fmt.Sprint("s", i), time.Hour).say("user", long)
		talk.dir = home.Dir
		for _, verb := range []string{"build", "test", "lint", "start"} {
			talk.run(fmt.Sprintf("npm run %s '%d%s'", verb, i, long), "", 0).run(fmt.Sprintf("./%s '%d%s'", verb, i, long), "error: "+long, 1)
		}
		home.Run("todos", "add", strings.Repeat("long ", 200))
	}
	text := connect(t, home).answer("project_briefing", object{}, "build: ", "start: ", "not passed since", "Open TODOs", "there are more")
	if len(text) >= 4000 || strings.Contains(text, "\n[id:x]") {
		t.Errorf("%d bytes: %s", len(text), text)
	}
}

func TestAFixIsNotLostAmongManyCommands(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	term.ran("make", 2, "a.c:1:10: fatal error: zlib.h: No such file or directory\n")
	for i := range 14 {
		if term.did(fmt.Sprint("pytest -k t", i), "git add ."); i == 7 {
			term.did("sudo apt install zlib1g-dev")
		}
	}
	term.did("make")
	connect(t, term.Home).answer("find_fix", object{"error": "zlib.h: No such file"}, "| sudo apt install zlib1g-dev", "more commands")
}

func TestALookThatFailsWithAnErrorIsAFailure(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	term.ran("make", 2, "a.c:1:1: error: bad\n")
	failed := term.ran("jq . README", 4, "parse error: Invalid numeric literal at line 2, column 0\n")
	term.ran("grep x a", 1, "")
	term.ran("diff a b", 1, "1c1\n< error: one\n---\n> error: two\n")
	connect(t, term.Home).answer("find_fix", object{}, "Asked about [id:"+failed)
	failures := func() []string { return commandsOf(term.JSON("brief", "--json", "--dir", "/app")[0]["failures"]) }
	expect(t, failures(), "jq . README", "make")
	for i := range 8 {
		term.did(fmt.Sprint("touch ", i))
	}
	expect(t, failures(), "make")
}

func TestAnErrorAboutAnotherScriptMatchesButNotOneAboutAnotherService(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	term.ran("./deploy.sh", 126, "bash: ./deploy.sh: Permission denied\n")
	term.did("chmod +x deploy.sh", "./deploy.sh")
	const refused = "curl: (7) Failed to connect to 127.0.0.1 port %d after 0 ms: Couldn't connect to server\n"
	term.ran("./ping", 7, fmt.Sprintf(refused, 8123))
	term.did("serve 8123", "./ping")
	term.ran("./backup.sh", 126, "bash: ./backup.sh: Permission denied\n")
	client := connect(t, term.Home)
	client.answer("find_fix", object{}, "| chmod +x deploy.sh", `has "./deploy.sh" where this one has "./backup.sh"`)
	client.answer("find_fix", object{"error": "bash: /etc/hosts: Permission denied"}, "No earlier failure")
	client.answer("find_fix", object{"error": fmt.Sprintf(refused, 8123)}, "| serve 8123")
	client.answer("find_fix", object{"error": fmt.Sprintf(refused, 3001)}, "| serve 8123", "port 3001")
	client.answer("find_fix", object{"error": fmt.Sprintf(refused, 9200)}, "No earlier failure", "on port 8123")
}

func TestAFixMadeInAnEditorIsNotCreditedToACommand(t *testing.T) {
	r := newRepository(t)
	r.record("sh", "-c", "echo 'echo NameError: totl; exit 1' > a.sh")
	r.record("sh", "a.sh")
	r.Write("app/a.sh", "true\n")
	r.Write("app/b, c", "")
	r.record("mkdir", "notes")
	r.record("sh", "a.sh")
	client := connect(t, r.Home)
	client.answer("find_fix", object{"error": "NameError: totl"}, "perhaps by a file changed outside the terminal", `"a.sh"`, `"b, c"`)
	time.Sleep(20 * time.Millisecond)
	r.Write("app/a.sh", "")
	r.Write("app/b, c", "again")
	client.answer("find_fix", object{"error": "NameError: totl"}, "can no longer be told")
}

func TestCommitsInBetweenAreNeitherCheckoutsNorTheRunsOwn(t *testing.T) {
	r := newRepository(t)
	r.record("git", "checkout", "-qb", "next")
	r.record("git", "commit", "-m", "Add one")
	r.Write("app/one", "")
	r.record("git", "add", "one")
	r.record("git", "commit", "-m", "Add one")
	expect(t, column(r.JSON("fix", "--json", "nothing to commit"), "commits"), "[]")
	r.Write("check.sh", "test ! -e one || { echo error: stray file; exit 1; }\n")
	r.record("sh", "../check.sh")
	r.record("git", "checkout", "-q", "main")
	r.record("sh", "../check.sh")
	if text := connect(t, r.Home).answer("find_fix", object{"error": "stray file"}, "Checked out in between:"); strings.Contains(text, "Commits in between") {
		t.Error(text)
	}
}

func TestABriefingDoesNotMistakeSlipsOrHideLaterFailures(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	term.did("go build ./...", "npm run")
	term.ran("gti status", 127, "bash: gti: command not found\n")
	term.ran("pnpm i", 127, "bash: pnpm: command not found\n")
	term.ran("go build -o /dev/null .", 1, "./a.go:1:1: undefined: x\n")
	briefing := term.JSON("brief", "--json", "--dir", "/app")[0]
	expect(t, commandsOf(briefing["commands"]), "go build ./...")
	expect(t, commandsOf(briefing["failures"]), "go build -o /dev/null .", "pnpm i")
	connect(t, term.Home).answer("project_briefing", object{"dir": "/app"}, "build: passed, but a later one failed")
}

func TestAComparisonLeavesOutOtherProjectsCommands(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	term.session = "one"
	term.ran("make", 0, "done\n")
	term.dir = "/elsewhere"
	term.did("cargo check", "export CC=clang")
	term.dir = "/app"
	failed := term.ran("make", 2, "a.c:1:1: error: bad\n")
	if text := connect(t, term.Home).answer("read_output", object{"id": failed}, "| export CC=clang", "line 1 of this output"); strings.Contains(text, "cargo") {
		t.Error(text)
	}
}

func TestTheLastFailureIsFoundBehindManyPasses(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	runs := []object{run("make", 3*day, "exit", 2), run("make", 2*day, "exit", 0), run("make", day, "exit", 2, "id", "3p6c8mt72v7m")}
	for i := range 2500 {
		runs = append(runs, run("true", time.Duration(i)*time.Second, "exit", 0))
	}
	home.ImportRuns(runs...)
	connect(t, home).answer("find_fix", object{}, "3p6c8mt72v7m")
}
