//go:build unix

package shell_test

import (
	"os"
	"strings"
	"testing"

	"nacre/internal/testkit"
	"nacre/internal/testkit/mockmodel"
	"nacre/internal/testkit/ptyshell"
)

const chatOpened, chatOffers, chatClosed = "leave", "or type a follow-up", "\x1b[?2004l\x1b[?25h"

func (u *user) useModel(replies map[string]mockmodel.Reply) *mockmodel.Server {
	if u.old {
		u.T.Skip("bash 3 has no ? key")
	}
	model := mockmodel.Start(u.T, mockmodel.Answers(replies))
	u.Env = append(u.Env, "NACRE_LLM_MODEL=mock", "NACRE_LLM_BASE_URL="+model.URL+"/v1")
	return model
}

// chat opens the assistant, asks, and waits for a text.
func chat(session ptyshell.Session, question, shows string) {
	session.Send("?")
	session.WaitFor(chatOpened)
	session.Send(question + "\r")
	session.WaitFor(shows)
}

func leaveChat(session ptyshell.Session, key string) {
	session.Send(key)
	session.WaitFor(chatClosed)
}

func (u *user) wantLastRun(command string, exit float64) {
	u.T.Helper()
	testkit.Eventually(u.T, command+" to be recorded", func() bool {
		runs := u.JSON("search", "--json", "--limit", "1")
		return len(runs) == 1 && runs[0]["command"] == command && runs[0]["exit"] == exit
	})
}

func TestAskRefineAndRun(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		model := u.useModel(map[string]mockmodel.Reply{
			"greet":    mockmodel.Suggest("echo hello >out"),
			"in Greek": mockmodel.Suggest("echo 'γειά\n$HOME' >out"),
			"clean up": mockmodel.Suggest("rm -rf precious"),
			"log in":   mockmodel.Suggest("echo '[secret:token]' >out"),
			"shout":    mockmodel.Suggest(`echo "hi!!" >out`),
		})
		u.Write("precious/file", "kept")
		u.Write(".config/nacre/TERMINAL.md", "Version: !`echo $"+u.pick("BASH_VERSION", "ZSH_VERSION", "version")+"`.")
		session := u.open()
		chat(session, "greet", chatOffers)
		session.Send("in Greek\r")
		session.WaitFor("γειά")
		session.WaitFor(chatOffers)
		leaveChat(session, "\r")
		session.Prompt()
		u.wantFile("out", "γειά\n$HOME\n")
		u.wantLastRun("echo 'γειά\n$HOME' >out", 0)
		sent := model.Last()
		wantPrinted(t, sent.Body, "echo hello")
		wantPrinted(t, sent.Text(), "Shell: "+u.shell)
		if strings.Contains(sent.Text(), "Version: .") {
			t.Errorf("the substitution did not run in %s", u.shell)
		}

		chat(session, "greet", chatOffers)
		wantPrinted(t, model.Last().Text(), "in Greek") // the conversation goes on
		leaveChat(session, "\t")
		session.Run("2")
		u.wantFile("out2", "hello\n")

		chat(session, "log in", "mask")
		leaveChat(session, "\r")
		session.Run("mine")
		u.wantFile("out", "mine[secret:token]\n")
		if u.shell != "fish" {
			chat(session, "shout", "earlier command")
			leaveChat(session, "\r")
			session.Run("\x15true")
			u.wantFile("out", "mine[secret:token]\n")
		}

		// Two presses that come before the warning count as one.
		chat(session, "clean up", chatOffers)
		session.Send("\r\r")
		session.WaitFor("Are you sure?")
		session.Send(escape)
		session.WaitFor(chatOffers)
		u.wantFile("precious/file", "kept")
		session.Send("\r")
		session.WaitFor("Are you sure?")
		leaveChat(session, "\r")
		session.Prompt()
		if _, err := os.Stat(u.Path("precious")); err == nil {
			t.Error("the confirmed command did not run")
		}
	})
}

func TestWhyDidThatFail(t *testing.T) {
	each(t, func(t *testing.T, u *user) {
		model := u.useModel(map[string]mockmodel.Reply{"why did that fail?": mockmodel.Call("read_output")})
		u.Run("config", "set", "output.enabled", "true")
		token := testkit.FakeToken()
		u.Write("build", "echo disk is full; echo "+token+"; exit 3")
		session, other := u.open(), u.open()
		session.Run("sh build")
		u.wantLastRun("sh build", 3)
		other.Run("echo elsewhere")
		u.wantLastRun("echo elsewhere", 0)
		chat(session, "why did that fail?", "disk is full")
		if sent := model.Last().Text(); !strings.Contains(sent, "exit status 3\n| sh build") || strings.Contains(sent, token) {
			t.Errorf("the model got %s", sent)
		}
	})
}

func TestAQuestionMarkAnywhereElseIsTyped(t *testing.T) {
	each(t, func(_ *testing.T, u *user) {
		typeOne := func(session ptyshell.Session) {
			session.Run("?\x01echo >out '\x05'")
			u.wantFile("out", "?\n")
			u.Write("out", "")
		}
		typeOne(u.open()) // no model is set

		u.useModel(nil)
		session := u.open()
		session.Run("echo >out '日?本'" + leftArrow + leftArrow + "?")
		u.wantFile("out", "日??本\n")
		session.Run("echo >out 'a\r?'")
		u.wantFile("out", "a\n?\n")
		session.Send("?")
		session.WaitFor(chatOpened)
		leaveChat(session, "?")
		session.Run("\x01echo >out '\x05'")
		u.wantFile("out", "?\n")

		u.Write(".config/nacre/config.toml", "[assistant]\nquestion_murk = false\n")
		typeOne(session)
		u.Write(".config/nacre/config.toml", "[assistant]\nquestion_mark = false\n")
		typeOne(u.open())
	})
}

func TestTheAssistantInViMode(t *testing.T) {
	each(t, func(_ *testing.T, u *user) {
		u.useModel(map[string]mockmodel.Reply{"greet": mockmodel.Suggest("echo hello >out")})
		u.writeRC("", u.pick("set -o vi", "bindkey -v", "fish_vi_key_bindings"))
		session := u.open()
		chat(session, "xgreet"+escape+"0x", chatOffers)
		leaveChat(session, "\r")
		session.Prompt()
		u.wantFile("out", "hello\n")
	})
}
