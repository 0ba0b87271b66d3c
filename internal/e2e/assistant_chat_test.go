//go:build unix

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nacre/internal/testkit"
	"nacre/internal/testkit/mockmodel"
	"nacre/internal/testkit/ptyshell"
)

// chat is nacre ai on a terminal, whose settings are compared before and after.
type chat struct {
	ptyshell.Session
	*asker
}

func (a *asker) chat() chat {
	cmd := exec.Command("sh", "-c", `before=$(stty -g); nacre ai; [ "$before" = "$(stty -g)" ] && echo as it was`)
	cmd.Dir, cmd.Env = a.Path(a.dir), a.Env
	c := chat{ptyshell.Open(a.T, cmd), a}
	c.WaitFor("leave")
	return c
}

// say waits for a text, and then until the assistant is idle.
func (c chat) say(line, shows string) {
	c.T.Helper()
	c.Send(line + "\r")
	c.WaitFor(shows)
	c.WaitFor("leave")
}

func (c chat) leave() {
	c.T.Helper()
	c.Send("\x03")
	c.WaitFor("\x1b[?2004l\x1b[?25has it was")
}

func TestApprovalInTheChat(t *testing.T) {
	t.Parallel()
	a := newAsker(t, mockmodel.Answers(replies{"read": mockmodel.Call("read_file", "file_path", "AGENTS.md"), "keys": mockmodel.Call("read_file", "file_path", "notes")}))
	token := testkit.FakeToken()
	a.Write("shop/TERMINAL.md", "Count !`echo x >>~/count; wc -l <~/count | tr -d ' '`.")
	a.Write("shop/AGENTS.md", "Use pnpm with "+token)
	a.Check(os.Symlink(a.Write("shop/.env", "A=b"), a.Path("shop/notes")))
	c := a.chat()
	c.Send("hi\r")
	c.WaitFor("echo x >>~/count")
	if c.say("", "No idea."); a.exists("count") {
		t.Fatal("Enter alone approved")
	}
	c.Send("/reload\r")
	c.WaitFor("[y/N]")
	c.say("y", "Read 1 file")
	c.say("again", "No idea.")
	inOrder(t, a.model.Last().Text(), "Count 1.")

	c.Send("read\r")
	c.WaitFor("Let mock read ~/shop/AGENTS.md?")
	c.say("n", "did not allow")
	c.say("keys", "never read")
	inOrder(t, a.model.Last().Text(), "Count 1.", "not pnpm", "not A=b")
	c.Send("read\r")
	c.WaitFor("[y/N]")
	c.say("y", "Use pnpm with [secret:")
	c.leave()

	c = a.chat()
	c.say("hi", "No idea.")
	inOrder(t, a.model.Last().Text(), "Count 2.", "not "+token)
	if files := a.FilesHolding("Count"); files != nil {
		t.Errorf("%q hold what a substitution printed", files)
	}
}

func TestAPasteIsTakenWholeOrRefused(t *testing.T) {
	t.Parallel()
	a := newAsker(t, mockmodel.Answers(nil))
	paste := func(words int) string { return "\x1b[200~" + strings.Repeat("word ", words) + "omega\x1b[201~" }
	c := a.chat()
	c.Send("alpha " + paste(14_000))
	c.WaitFor("a question can have 64 KB")
	c.Send(paste(2000))
	c.say("", "No idea.")
	inOrder(t, a.model.Last().Text(), "alpha "+strings.Repeat("word ", 2000)+"omega")
	c.leave()
}

func TestTheChatWaitsForNoSubstitution(t *testing.T) {
	t.Parallel()
	a := newAsker(t, mockmodel.Answers(nil))
	a.Write(".config/nacre/TERMINAL.md", "!`sleep 600 & echo $! >~/new; mv ~/new ~/pid; wait`")
	c := a.chat()
	testkit.Eventually(t, "the substitution to start", func() bool { return a.exists("pid") })
	c.leave()
	a.wantKilled("pid")
}

func TestAConversationIsKeptScrubbedAndBriefly(t *testing.T) {
	t.Parallel()
	token := testkit.FakeToken()
	a := newAsker(t, mockmodel.Answers(replies{"how": {Text: "You ran ssh zanzibar with " + token}}))
	a.ImportRuns(run("ssh zanzibar", day), run("ls", time.Hour))
	continues := func() bool {
		c := a.chat()
		defer c.leave()
		c.say("next", "No idea.")
		return strings.Contains(a.model.Last().Text(), "You ran")
	}
	start := func() chat {
		c := a.chat()
		c.say("how", "You ran")
		return c
	}
	if start().leave(); !continues() || a.FilesHolding(token) != nil {
		t.Error("want the conversation kept, without its secret")
	}
	c := a.chat()
	if c.say("/new", "new conversation"); continues() {
		t.Error("it outlived /new")
	}

	c = start()
	a.Run("forget", "--yes", "--query", "zanzibar")
	c.say("next", "starts afresh")
	if files := a.FilesHolding("zanzibar"); files != nil || strings.Contains(a.model.Last().Text(), "zanzibar") {
		t.Errorf("forgotten text is in %q, or was sent", files)
	}

	start().leave()
	files, _ := filepath.Glob(a.Path(".local/share/nacre/conversations/*.json"))
	a.Check(os.Chtimes(files[0], time.Time{}, time.Now().Add(-61*time.Minute)))
	if a.Run("search", "ls"); a.FilesHolding("You ran") != nil {
		t.Error("it did not expire")
	}
	a.Run("pause")
	if start().leave(); a.FilesHolding("You ran") != nil {
		t.Error("it was kept during a pause")
	}
}

func TestChangingTheModel(t *testing.T) {
	t.Parallel()
	a := newAsker(t, mockmodel.Answers(nil))
	a.Write(".config/nacre/config.toml", "[llm.models.big]\nmodel = 'big-70b'\ndescription = 'Slow and wise'\n")
	c := a.chat()
	c.say("/model", "Slow and wise")
	c.say("/model bog", `no model is named "bog"`)
	c.say("/model big\rhi", "No idea.") // the second line waits for the first
	inOrder(t, a.model.Last().Body, `"big-70b"`)
}

func TestAFailingModelLeavesTheTerminalAsItWas(t *testing.T) {
	t.Parallel()
	stream := func(w io.Writer, text string) error {
		_, err := fmt.Fprintf(w, `data: {"choices": [{"delta": {"content": "%s"}}]}`+"\n\n", text)
		return err
	}
	silent := func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}
	for cause, handler := range map[string]http.HandlerFunc{
		"cannot reach": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"out of memory": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "out of memory\x1b[2J", http.StatusInternalServerError)
		},
		"sent no reply": silent,
		"cancelled":     silent,
		"/v1":           func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>\x1b[2J") },
		"went on past": func(w http.ResponseWriter, _ *http.Request) {
			for stream(w, strings.Repeat(`\u001b[2J\u001b]52;c;eA==\u0007\u009b2J \r\n`, 10)) == nil {
				continue
			}
		},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			a := newAsker(t, nil)
			if a.serve(handler); cause == "sent no reply" {
				a.Env = append(a.Env, "NACRE_LLM_TIMEOUT_SECONDS=1")
			}
			c := a.chat()
			if c.Send("hi\r"); cause == "cancelled" {
				c.WaitFor("waiting for mock, 1s")
				c.Send("\x1b")
			}
			c.WaitFor(cause)
			c.leave()
			inOrder(t, c.Output(), "not \x1b[2J", "not \x1b]", "not \u009b")
		})
	}
}

func TestSetupOffersTheAssistant(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	first, second := mockmodel.Start(t, nil), mockmodel.Start(t, nil)
	home.Env = append(home.Env, "SHELL=/bin/bash")
	home.Run("config", "set", "llm.base_url", first.URL+"/wrong")
	session := ptyshell.Open(t, home.Command("setup"))
	session.WaitFor("Go ahead?")
	session.Send("y\r")
	for !strings.Contains(session.WaitFor("[y/N] "), "Set it up?") {
		session.Send("n\r")
	}
	for _, step := range [][2]string{{"y", "endpoint"}, {"nonsense", "must be a URL"}, {second.URL + "/v1", "Which model"}, {"1", "done;"}} {
		session.Send(step[0] + "\r")
		session.WaitFor(step[1])
	}
	expect(t, strings.Fields(home.Run("config", "get", "llm.base_url")), second.URL+"/v1")
	inOrder(t, home.Run("init", "bash"), "__nacre_question()")
	expectResult(t, home.Try("doctor"), 0, "? on an empty prompt opens it")
	home.Run("setup", "--undo")
	inOrder(t, home.Run("init", "bash"), "not __nacre_question()")
}
