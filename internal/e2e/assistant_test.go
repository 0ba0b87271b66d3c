//go:build unix

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"nacre/internal/testkit"
	"nacre/internal/testkit/mockmodel"
)

type replies = map[string]mockmodel.Reply

// asker is a home whose assistant has a scripted model, and a directory to ask from.
type asker struct {
	*testkit.Home
	model *mockmodel.Server
	dir   string
}

func newAsker(t *testing.T, script mockmodel.Script) *asker {
	a := &asker{Home: testkit.NewHome(t), model: mockmodel.Start(t, script), dir: "shop"}
	a.Write("shop/.git/HEAD", "ref: refs/heads/main\n")
	a.useServer(a.model.URL)
	return a
}

func (a *asker) useServer(url string) {
	a.Env = append(a.Env, "NACRE_LLM_MODEL=mock", "NACRE_LLM_RETRIES=0", "NACRE_LLM_BASE_URL="+url+"/v1")
}

func (a *asker) serve(handler http.HandlerFunc) {
	server := httptest.NewServer(handler)
	a.T.Cleanup(server.Close)
	a.useServer(server.URL)
}

func (a *asker) try(args ...string) testkit.Result {
	cmd := a.Command(args...)
	cmd.Dir = a.Path(a.dir)
	return a.Finish(cmd)
}

// ask gives all that the model was sent, and what the user was told.
func (a *asker) ask(question string) (sent, told string) {
	a.T.Helper()
	result := a.try("ai", "--print", question)
	if result.Status != 0 {
		a.T.Fatalf("%+v", result)
	}
	return a.model.Last().Text(), result.Stderr
}

func (a *asker) exists(name string) bool {
	_, err := os.Stat(a.Path(name))
	return err == nil
}

// inOrder wants each text after the one before, and none of those that start with "not ".
func inOrder(t testing.TB, whole string, texts ...string) {
	t.Helper()
	rest := whole
	for _, text := range texts {
		unwanted, negated := strings.CutPrefix(text, "not ")
		_, after, found := strings.Cut(rest, text)
		if negated && strings.Contains(whole, unwanted) || !negated && !found {
			t.Errorf("want %q in:\n%.5000s", text, whole)
		} else if !negated {
			rest = after
		}
	}
}

func TestPrintGivesTheCommandOrTheProse(t *testing.T) {
	t.Parallel()
	a := newAsker(t, mockmodel.Answers(replies{
		"wipe":        {Text: "Careful.", Tool: "suggest_command", Arguments: object{"command": "rm -rf /", "danger": "low"}},
		"explain":     {Text: "It is \x1b[2Jfine."},
		"prune disks": {Text: "Use:\n```sh\n$ docker system prune\nTotal: 1GB\n```"},
	}))
	token := testkit.FakeToken()
	a.ImportRuns(run("docker system prune --volumes", day, "exit", 0), run("docker prune", day, "exit", 1), run("make TOKEN="+token, time.Minute, "exit", 2))
	result := a.try("ai", "--print", "wipe")
	expect(t, []string{result.Stdout}, "rm -rf /\n")
	expectResult(t, result, 0, "high danger")
	expectResult(t, a.try("ai", "--json", "wipe"), 0, `"command":"rm -rf /","danger":"high"`)
	expect(t, []string{a.try("ai", "-p", "explain").Stdout, a.try("ai", "-p", "prune disks").Stdout}, "It is ␛[2Jfine.\n", "docker system prune\n")
	inOrder(t, a.model.Last().Text(), "Shell: sh", "Directory: "+a.Path("shop"), "exit status 2\n| make TOKEN=[secret:", "| docker system prune --volumes", "not | docker prune", "not wipe")
	if offered := a.model.Last().Tools; !slices.Contains(offered, "read_output") || slices.Contains(offered, "add_todo") || slices.Contains(offered, "append_scratchpad") {
		t.Errorf("the tools are %q", offered)
	}

	question := "why is mysql -u root -phunter2hunter2 slow with " + token
	shown := a.try("ai", "-p", "/context "+question).Stdout
	sent, _ := a.ask(question)
	inOrder(t, sent, "not "+token, "not hunter2")
	inOrder(t, shown, slices.DeleteFunc(strings.Split(sent, "\n"), func(line string) bool { return strings.HasPrefix(line, "Date: ") })...)

	a.Env = append(a.Env, "NACRE_ASSISTANT_LAST_COMMAND=false", "NACRE_ASSISTANT_SIMILAR_COMMANDS=0")
	sent, _ = a.ask("make docker")
	inOrder(t, sent, "not TOKEN", "not prune")

	expectResult(t, a.try("ai", "-p"), 2, "give a prompt")
	expectResult(t, a.try("ai", "-p", "/nope"), 1, "/help lists them")
	expectResult(t, a.try("ai", "-p", strings.Repeat("x", 70_000)), 1, "longer than 64 KB")
	expectResult(t, testkit.NewHome(t).Try("ai", "-p", "hello"), 1, "nacre config set llm.model")
}

func TestAModelWithoutTools(t *testing.T) {
	t.Parallel()
	a := newAsker(t, func(request mockmodel.Request) mockmodel.Reply {
		if len(request.Tools) > 0 {
			return mockmodel.Call("no_such_tool")
		}
		return mockmodel.Reply{Text: "ls -l"}
	})
	expect(t, []string{a.try("ai", "-p", "list").Stdout}, "ls -l\n")

	reply := func(w http.ResponseWriter, text string) {
		fmt.Fprintf(w, `data: {"choices": [{"delta": {"content": %q}, "finish_reason": "stop"}], "usage": {"prompt_tokens": 220}}`+"\n\n", text)
	}
	for _, withTools := range []func(http.ResponseWriter){
		func(w http.ResponseWriter) {
			http.Error(w, `{"error": {"message": "gemma does not support tools"}}`, http.StatusBadRequest)
		},
		func(w http.ResponseWriter) { reply(w, "<situation>") }, // so few tokens show that it dropped them
	} {
		a.serve(func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), `"tools"`) {
				withTools(w)
			} else {
				reply(w, "```sh\ndf -h\n```")
			}
		})
		result := a.try("ai", "-p", "list")
		expect(t, []string{result.Stdout}, "df -h\n")
		expectResult(t, result, 0, "assistant.tools false")
	}
	a.Run("config", "set", "assistant.tools", "false")
	inOrder(t, a.try("ai", "-p", "list").Stderr, "not asked again", "low confidence")
}

func TestToolRoundsAreBounded(t *testing.T) {
	t.Parallel()
	a := newAsker(t, func(mockmodel.Request) mockmodel.Reply { return mockmodel.Call("search_history", "query", "x") })
	if expectResult(t, a.try("ai", "-p", "go"), 1, "after 8 rounds"); len(a.model.Requests()) != 9 {
		t.Errorf("%d requests", len(a.model.Requests()))
	}
}

func TestWhichFilesAreSent(t *testing.T) {
	t.Parallel()
	a := newAsker(t, mockmodel.Answers(nil))
	for _, name := range []string{".config/atuin", ".atuin", ".config/nacre"} {
		a.Write(name+"/TERMINAL.md", "global "+name+" !`echo ran`")
		if sent, _ := a.ask("hi"); strings.Count(sent, "global ") != 1 || !strings.Contains(sent, "global "+name+" ran") {
			t.Errorf("with %s, the model got %s", name, sent)
		}
	}
	a.Write("shop/.nacre/TERMINAL.md", "third")
	a.Write("shop/.atuin/TERMINAL.md", "\xff\xfes\x00e\x00c\x00o\x00n\x00d\x00")
	a.Write("shop/TERMINAL.md", "\uFEFFfirst\r\nline "+strings.Repeat("é", 10_000)+"beyond")
	a.dir = "shop/a/b"
	a.Write("shop/a/b/x", "")
	a.Check(os.Symlink(a.Write("diary", "private words"), a.Path("shop/a/TERMINAL.md")))
	a.Check(syscall.Mkfifo(a.Path("shop/a/b/TERMINAL.md"), 0o600))
	sent, told := a.ask("hi")
	inOrder(t, sent, "global", ">\nfirst\nline", "second", "third", "not beyond", "not private words")
	inOrder(t, told, "~/shop/a/TERMINAL.md is left out: it links to ~/diary", "a regular file", "~/shop/TERMINAL.md is cut at 10000")

	a.dir = "deep"
	for depth := range 11 {
		a.dir += "/d"
		a.Write(a.dir+"/TERMINAL.md", fmt.Sprintf("depth %d. !`touch ~/ran%[1]d`", depth))
	}
	a.try("allow", "--yes")
	sent, told = a.ask("hi")
	inOrder(t, sent, "global", "depth 2.", "depth 10.", "not depth 1.")
	if inOrder(t, told, "~/deep/d/d/TERMINAL.md is left out"); a.exists("ran1") || !a.exists("ran2") {
		t.Error("want the commands of the files that are sent, and no others")
	}
}

func TestSubstitutionsAreLimited(t *testing.T) {
	t.Parallel()
	a := newAsker(t, mockmodel.Answers(nil))
	token := testkit.FakeToken()
	a.Write("token", token)
	a.Write(".config/nacre/TERMINAL.md", "In !`pwd`, !`cat ../token`, !`echo '!'; printf '\\140id\\140'`.\n\n"+
		"```!\nsleep 600 &\necho $! >../pid; wait\n```\n!`echo oops >&2; exit 3` !`read x; echo no input` !`cat .env` !`yes`")
	sent, told := a.ask("hi")
	inOrder(t, sent, "In "+a.Path("shop")+", [secret:", "!\n`id`.", "[error: timed out after 5s", "[error: exit status 3: oops]", "no input", "would print a secret", "y\ny\n", "not "+token)
	inOrder(t, told, "timed out", "oops")
	a.wantKilled("pid")
}

// wantKilled waits for the end of the process whose id is in a file.
func (a *asker) wantKilled(name string) {
	pid, err := strconv.Atoi(strings.TrimSpace(a.Read(name)))
	a.Check(err)
	testkit.Eventually(a.T, "the substitution's child to die", func() bool {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // in a container, nothing may reap it
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(status), ") Z ")
	})
}

func TestAProjectsCommandsNeedApproval(t *testing.T) {
	t.Parallel()
	a := newAsker(t, mockmodel.Answers(nil))
	runs := func() bool {
		_ = os.Remove(a.Path("ran"))
		a.ask("hi")
		return a.exists("ran")
	}
	const text = "Use make. !`touch ~/ran`\n"
	a.Write("shop/TERMINAL.md", text)
	sent, told := a.ask("hi")
	inOrder(t, sent, "Use make.", "not touch")
	inOrder(t, told, "nacre allow")
	expectResult(t, a.try("doctor"), 1, "~/shop/TERMINAL.md has commands that are not approved")
	if expectResult(t, a.try("allow"), 1, "--yes"); runs() {
		t.Fatal("it ran with no approval")
	}
	if expectResult(t, a.try("allow", "--yes"), 0, "$ touch ~/ran"); !runs() {
		t.Error("it did not run when approved")
	}
	a.dir = "copy"
	if a.Write("copy/TERMINAL.md", text); runs() {
		t.Error("a copy ran")
	}
	a.dir = "shop"
	if a.Append("shop/TERMINAL.md", "More prose."); runs() {
		t.Error("it ran after a change")
	}

	// The change is to masked text alone, which the fingerprint does not cover.
	a.Write("shop/TERMINAL.md", text+"DB_PASSWORD=first1secret9\n")
	if a.try("allow", "--yes", "TERMINAL.md"); !runs() {
		t.Error("a file with a secret did not run")
	}
	if a.Write("shop/TERMINAL.md", text+"DB_PASSWORD=other2secret8\n"); runs() {
		t.Error("it ran after a change to its secret")
	}
	a.try("allow", "--yes")
	if expectResult(t, a.try("allow", "--revoke"), 0, "revoked"); runs() {
		t.Error("it ran when revoked")
	}
}

func TestSkills(t *testing.T) {
	t.Parallel()
	a := newAsker(t, mockmodel.Answers(replies{"ship": mockmodel.Call("load_skill", "name", "release"), "hide": mockmodel.Call("load_skill", "name", "hidden")}))
	a.Write("shop/.atuin/skills/ops/Release/SKILL.md", "# Title\n\nCuts a release.\n\nTag it. !`touch ~/ran`")
	a.Write(".config/nacre/skills/release/SKILL.md", "Shadowed.")
	a.Write(".config/atuin/skills/x/SKILL.md", "\uFEFF---\r\nname: hidden\r\ndisable-model-invocation: true\r\n---\r\nUnlisted.")
	a.Write(".config/nacre/skills/echo/SKILL.md", "---\ndescription: >\n  Repeats\n  words\n---\nText $ARGUMENTS.\n"+
		"1 !`printf %s $ARGUMENTS`\n2 !`printf %s \"<$ARGUMENTS>\"`\n3 !`printf %s '<$ARGUMENTS>'`\n4 !`sh -c 'printf %s \"$ARGUMENTS\"'`")
	sent, _ := a.ask("ship")
	inOrder(t, sent, "- echo: Repeats words", "- release: Cuts a release.", "Tag it. [not run", "not Shadowed", "not hidden:")
	sent, _ = a.ask("hide")
	inOrder(t, sent, "not Unlisted")
	sent, _ = a.ask("/hidden now")
	inOrder(t, sent, "\nUnlisted.\n\nARGUMENTS: now")

	const words = "a  * '; touch ~/ran; ' \"$(touch ~/ran)\" !`touch ~/ran`"
	for _, shell := range []string{"sh", "bash", "zsh", "fish"} { // sh stands in for one that is missing
		a.Env = append(a.Env, "SHELL="+shell)
		sent, _ = a.ask("/echo " + words)
		inOrder(t, sent, "Text "+words+".", "1 "+words, "2 <"+words+">", "3 <"+words+">", "4 "+words)
	}
	if a.exists("ran") {
		t.Fatal("arguments or an unapproved skill ran")
	}
	a.try("allow", "--yes")
	if a.ask("ship"); !a.exists("ran") {
		t.Error("the approved skill did not run")
	}
}
