package transcript_test

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"nacre/internal/source/agent"
	"nacre/internal/source/agent/transcript"
	"nacre/internal/testkit"
	"nacre/internal/testkit/transcripts"
	"nacre/internal/timeline"
)

// TestMain keeps the variables that move an agent's files from leading to real ones.
func TestMain(m *testing.M) {
	os.Clearenv()
	m.Run()
}

// record keeps what is read from a home, by the rules that package transcript states.
type record struct {
	*testkit.Home
	cursors          map[string]string
	threads          map[string]*transcript.Thread
	order            map[string][]int64
	messages         map[int64]transcript.Message
	commands         map[int64]transcript.Command
	records, unknown int
	oneBatch         bool // each read stops after its first batch
}

func newRecord(t *testing.T) *record {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	return &record{
		Home: &testkit.Home{T: t, Dir: dir}, cursors: map[string]string{}, threads: map[string]*transcript.Thread{},
		order: map[string][]int64{}, messages: map[int64]transcript.Message{}, commands: map[int64]transcript.Command{},
	}
}

// follow reads on in every file of every agent.
func (r *record) follow() {
	r.T.Helper()
	for _, a := range agent.WithTranscripts() {
		for _, root := range a.Transcripts.Roots() {
			_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
				relative, _ := filepath.Rel(root, path)
				switch {
				case err != nil:
					return err // the root need not exist
				case entry.IsDir() && !a.Transcripts.Enters(relative):
					return fs.SkipDir
				case !entry.IsDir() && a.Transcripts.Counts(relative):
					r.read(a, path)
				}
				return nil
			})
		}
	}
}

var onlyNumbers = regexp.MustCompile(`^("[a-z]{1,7}":|[-0-9{}\[\],:"]|true)*$`)

func (r *record) read(a agent.Agent, path string) {
	for batch, err := range a.Transcripts.Read(path, r.cursors[a.Name+path]) {
		if err != nil && filepath.Ext(path) == ".json" {
			return // a document that is half written
		}
		r.Check(err)
		if !onlyNumbers.MatchString(batch.Cursor) {
			r.T.Errorf("the cursor of %s holds text: %s", path, batch.Cursor)
		}
		r.cursors[a.Name+path], r.records, r.unknown = batch.Cursor, r.records+batch.Records, r.unknown+batch.Unknown
		for _, thread := range batch.Threads {
			if all := fmt.Sprint(*thread); strings.Contains(all, transcripts.Never) {
				r.T.Errorf("%s gave what must be left out: %s", path, all)
			}
			r.add(a.Name+" "+thread.ID, thread)
		}
		if r.oneBatch {
			return
		}
	}
}

func (r *record) add(id string, news *transcript.Thread) {
	old := cmp.Or(r.threads[id], &transcript.Thread{})
	r.threads[id] = &transcript.Thread{
		Title: cmp.Or(news.Title, old.Title), Dir: cmp.Or(news.Dir, old.Dir), Branch: cmp.Or(news.Branch, old.Branch), Model: cmp.Or(news.Model, old.Model),
		Parent: cmp.Or(news.Parent, old.Parent), Resume: cmp.Or(news.Resume, old.Resume), Subagent: news.Subagent || old.Subagent,
	}
	for _, m := range news.Messages {
		isCopy := !slices.Contains(r.order[id], m.Key)
		if isCopy {
			r.order[id] = append(r.order[id], m.Key)
		}
		if known, seen := r.messages[m.Key]; !seen || !isCopy || len(m.Text) > len(known.Text) {
			r.messages[m.Key] = m
		}
	}
	for _, c := range news.Commands {
		if known, seen := r.commands[c.Key]; !seen || !c.Copied || known.Copied {
			r.commands[c.Key] = c
		}
	}
}

func second(at timeline.Optional) string {
	if !at.Known {
		return "?"
	}
	return fmt.Sprint(at.Value/1000 - transcripts.Epoch)
}

func known(value timeline.Optional) any {
	if !value.Known {
		return "?"
	}
	return value.Value
}

// fields writes names and their values, leaving out what is empty or false.
func fields(pairs ...any) (text string) {
	for pair := range slices.Chunk(pairs, 2) {
		switch value := pair[1]; value {
		case "", false:
		case true:
			text += fmt.Sprint(" ", pair[0])
		default:
			text += fmt.Sprintf(" %s=%q", pair[0], value)
		}
	}
	return text
}

// String lists each thread's messages with their commands. A message that an earlier thread has is marked "=".
func (r *record) String() string {
	var text strings.Builder
	commands := slices.SortedFunc(maps.Values(r.commands), func(a, b transcript.Command) int { return cmp.Compare(a.Text, b.Text) })
	ids := slices.SortedFunc(maps.Keys(r.threads), func(a, b string) int {
		return cmp.Or(cmp.Compare(r.threads[a].Parent, r.threads[b].Parent), cmp.Compare(a, b))
	})
	shown := map[int64]bool{}
	for _, id := range ids {
		t := r.threads[id]
		fmt.Fprintln(&text, id+fields("title", t.Title, "dir", t.Dir, "branch", t.Branch, "model", t.Model, "parent", t.Parent, "subagent", t.Subagent, "resume", t.Resume))
		for _, key := range r.order[id] {
			m := r.messages[key]
			if shown[key] {
				fmt.Fprintf(&text, "  = %s %s\n", second(m.Time), m.Role)
				continue
			}
			shown[key] = true
			fmt.Fprintf(&text, "  %s %s%s\n", second(m.Time), cmp.Or(m.Tool, string(m.Role)), fields("with", m.Arguments, "text", m.Text, "failed", m.Failed))
			for _, c := range commands {
				if c.Message == key {
					fmt.Fprintf(&text, "    $ %s -> %v, at %s for %v ms%s\n", c.Text, known(c.Exit), second(c.Start), known(c.Duration),
						fields("dir", c.Dir, "intent", c.Intent, "output", c.Output, "unseen", !c.HasOutput, "typed", c.ByUser))
				}
			}
		}
	}
	return text.String()
}

func (r *record) expect(want string) {
	r.T.Helper()
	if got := r.String(); got != want {
		r.T.Fatalf("got:\n%s\nwant:\n%s", got, want)
	}
}
