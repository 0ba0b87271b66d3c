package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"nacre/internal/testkit"
)

func todoLines(home *testkit.Home, args ...string) (lines []string) {
	for _, todo := range home.JSON(append([]string{"todos", "--json"}, args...)...) {
		lines = append(lines, fmt.Sprint(todo["id"], " ", todo["status"], " ", todo["source"], " ", todo["text"]))
	}
	return lines
}

func TestNotesAreSharedScrubbedAndOutOfGit(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	git := func(args ...string) string {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = home.Dir, home.Env
		return home.Finish(cmd).Stdout
	}
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	git("init", "app")
	home.Check(os.Mkdir(home.Path("app/sub"), 0o700))
	client, token := connect(t, home), testkit.FakeToken()
	client.answer("list_todos", object{"dir": "app"}, "0 TODOs")
	client.answer("add_todo", object{"dir": "app/sub", "text": "first"}, "id=1")
	home.Run("todos", "add", "--dir", "app", "second")
	client.answer("set_todo_status", object{"dir": "app", "id": 1, "status": "done"}, "status=done")
	expect(t, todoLines(home, "--dir", "app/sub"), "2 open user second", "1 done agent first")
	client.refusal("set_todo_status", object{"dir": "app", "id": 9, "status": "done"}, "no TODO")
	client.refusal("set_todo_status", object{"dir": "app", "id": 1, "status": "gone"}, "in_progress")
	client.refusal("add_todo", object{"dir": "nowhere", "text": "x"}, "not a directory")
	client.answer("append_scratchpad", object{"dir": "app", "slug": "log", "text": "use " + token})
	if note := home.Read("app/.nacre/notes/log.md"); !strings.HasPrefix(note, "use [secret:") {
		t.Errorf("got %s", note)
	}
	home.Append("app/.nacre/notes/log.md", "or "+token)
	if text := client.answer("read_scratchpad", object{"dir": "app", "slug": "log"}, "or [secret:"); strings.Contains(text, token) {
		t.Errorf("got %s", text)
	}
	if status := git("-C", "app", "status", "--porcelain"); status != "" {
		t.Errorf("git sees %s", status)
	}
}

func TestScratchpadsAreOnlyAppendedTo(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	client := connect(t, home)
	for slug, saved := range map[string]string{"plain": "mine\n", "bare": "mine", "windows": "\uFEFFmine\r\n", "wide": "\xff\xfem\x00i\x00n\x00e\x00"} {
		home.Write(".nacre/notes/"+slug+".md", saved)
		client.answer("append_scratchpad", object{"slug": slug, "text": "théirs"})
		expect(t, recorded(client.answer("read_scratchpad", object{"slug": slug})), "mine", "théirs")
		if now := home.Read(".nacre/notes/" + slug + ".md"); !strings.HasPrefix(now, saved) {
			t.Errorf("%q became %q", saved, now)
		}
	}
	home.Write(".atrium/notes/plan.md", "from atrium\n")
	client.answer("read_scratchpad", nil, "5 scratchpads", "slug=plan")
	long := numberedLines("finding %d", 1, 2000)
	client.answer("append_scratchpad", object{"slug": "plan", "text": long})
	var lines []string
	for cursor, more := "", true; more; {
		text := client.answer("read_scratchpad", object{"slug": "plan", "cursor": cursor})
		_, cursor, more = strings.Cut(strings.TrimSuffix(text, "\")\n"), `cursor="`)
		lines = append(lines, recorded(text)...)
	}
	expect(t, []string{strings.Join(lines, "\n") + "\n", home.Read(".atrium/notes/plan.md")}, "from atrium\n"+long, "from atrium\n")
}

func TestAPersonMayEditTheTodos(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	for _, saved := range []string{
		`{"title": "mine", "todos": [{"text": "a", "due": "friday"}]}`,
		"\uFEFF{\r\n\"todos\": [{\"id\": 1, \"text\": \"a\", \"due\": \"friday\"}]\r\n}\r\n",
		`[{"id": 1.0, "text": "a", "due": "friday"}]`,
		`[{"id": "1", "text": "a", "status": "Open ", "due": "friday"}]`,
	} {
		home.Write(".nacre/todos.json", saved)
		home.Run("todos", "add", "b")
		expect(t, todoLines(home), "1 open user a", "2 open user b")
		if now := home.Read(".nacre/todos.json"); !strings.Contains(now, `"due": "friday"`) || strings.Contains(now, "mine") != strings.Contains(saved, "mine") {
			t.Errorf("%s became %s", saved, now)
		}
	}
	for saved, says := range map[string]string{
		"{\"todos\": [\n{\"text\": \"a\"},,\n]}": "line 2", `{"todos": [{"text": "a"}`: "not valid JSON", `{"todos": 5}`: "does not fit", `"x"`: "does not fit",
		`{"items": []}`: `no "todos"`, `[{"text": "a", "status": "later"}]`: "status of item 1", `[{"title": "a"}]`: `no "text"`,
	} {
		home.Write(".nacre/todos.json", saved)
		expectResult(t, home.Try("todos"), 1, says)
		expectResult(t, home.Try("todos", "add", "b"), 1, "todos.json")
		expect(t, []string{home.Read(".nacre/todos.json")}, saved)
	}
}

func TestAgentsWritingAtOnceLoseNothing(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	var writers sync.WaitGroup
	for _, client := range []agent{connect(t, home), connect(t, home)} {
		for range 15 {
			writers.Go(func() {
				client.use("add_todo", object{"text": "task"})
				client.use("append_scratchpad", object{"slug": "log", "text": "one\ntwo"})
			})
		}
	}
	writers.Wait()
	if todos := todoLines(home); len(todos) != 30 || todos[29] != "30 open agent task" || home.Read(".nacre/notes/log.md") != strings.Repeat("one\ntwo\n", 30) {
		t.Errorf("got %q and %q", todos, home.Read(".nacre/notes/log.md"))
	}
}

func TestNoSlugOrLinkLeadsOutOfTheFolder(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	client := connect(t, home)
	for _, slug := range []string{"../x", "/x", "a/b", `a\b`, "..", ".hidden", "a\nb", "a\x00", strings.Repeat("x", 300)} {
		client.refusal("append_scratchpad", object{"slug": slug, "text": "x"}, "plain name")
		client.refusal("read_scratchpad", object{"slug": slug}, "plain name")
	}
	outside := home.Write("outside/log.md", "[]")
	for i, c := range []struct{ link, target, tool string }{
		{".nacre", "outside", "add_todo"}, {".nacre/todos.json", "outside/log.md", "add_todo"}, {".nacre/todos.json", "outside/log.md", "list_todos"},
		{".nacre/lock", "outside/new", "add_todo"}, {".nacre/notes", "outside", "append_scratchpad"}, {".nacre/notes/log.md", "outside/log.md", "append_scratchpad"},
		{".nacre/notes/log.md", "outside/log.md", "read_scratchpad"}, {".atrium/notes", "outside", "read_scratchpad"},
	} {
		dir := fmt.Sprint("project", i)
		link := home.Write(dir+"/"+c.link, "")
		home.Check(os.Remove(link))
		home.Check(os.Symlink(home.Path(c.target), link))
		client.refusal(c.tool, object{"dir": dir, "slug": "log", "text": "x"}, "symbolic link")
	}
	if entries, _ := os.ReadDir(home.Path("outside")); len(entries) != 1 || home.Read("outside/log.md") != "[]" {
		t.Errorf("%s or its directory was written to", outside)
	}
}
