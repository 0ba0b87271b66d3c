package transcript_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"nacre/internal/source/agent/transcript"
	"nacre/internal/sqlite"
	"nacre/internal/testkit/transcripts"
	"nacre/internal/tools"
)

func caseNamed(name string) transcripts.Case {
	all := transcripts.All()
	return all[slices.IndexFunc(all, func(c transcripts.Case) bool { return c.Name == name })]
}

func TestClaudeSubagentsFindTheirLargeOutput(t *testing.T) {
	for _, folder := range []string{"subagents", "subagents/workflows/review"} {
		r := newRecord(t)
		r.Write(".claude/projects/-p/main/tool-results/big.txt", "all of the output")
		r.Write(".claude/projects/-p/main/"+folder+"/agent-1.jsonl",
			`{"type":"assistant","uuid":"a","message":{"content":[{"type":"tool_use","id":"c","name":"Bash","input":{"command":"make"}}]}}
{"type":"user","uuid":"r","message":{"content":[{"type":"tool_result","tool_use_id":"c","content":"<persisted-output>\nSaved to: /elsewhere/tool-results/big.txt\n</persisted-output>"}]}}
`)
		if r.follow(); !strings.Contains(r.String(), `output="all of the output"`) {
			t.Errorf("in %s:\n%s", folder, r)
		}
	}
}

func TestCodexRolloutIsArchivedAndCompressed(t *testing.T) {
	c, r := caseNamed("codex"), newRecord(t)
	edited(c, func(lines []string) []string { return lines[:min(len(lines), 11)] }).Install(r.Home)
	r.follow()
	main := c.Files[0]
	encoder, err := zstd.NewWriter(nil)
	r.Check(err)
	r.Write(".codex/archived_sessions/"+filepath.Base(main.Path)+".zst", string(encoder.EncodeAll([]byte(strings.Join(main.Lines, "\n")+"\n"), nil)))
	r.Check(os.Remove(r.Path(main.Path)))
	r.follow()
	r.expect(c.Want)
	before := r.records
	if r.follow(); r.records != before {
		t.Errorf("%d records were read again", r.records-before)
	}
}

func TestCodexRolloutIsMigrated(t *testing.T) {
	c, r := caseNamed("codex.legacy"), newRecord(t)
	c.Install(r.Home)
	r.follow()
	r.Write(c.Files[0].Path, strings.NewReplacer(
		`"cwd":"/p"}`, `"cwd":"/p","history_mode":"paginated"}`,
		`"type":"user_message","message":"Fix the build"`, `"type":"item_completed","item":{"type":"UserMessage","id":"1","content":[{"text":"Fix the build"}]}`,
		`"type":"agent_message","message":"It needs a rule."`, `"type":"item_completed","item":{"type":"AgentMessage","id":"2","content":[{"text":"It needs a rule."}]}`,
	).Replace(r.Read(c.Files[0].Path)))
	r.follow()
	r.expect(c.Want)
}

func TestPiAndOmpShareADirectory(t *testing.T) {
	r := newRecord(t)
	t.Setenv("PI_CODING_AGENT_DIR", r.Path("shared"))
	for _, name := range []string{"pi", "omp"} {
		for _, file := range caseNamed(name).Files {
			r.Write(strings.Replace(file.Path, "."+name+"/agent", "shared", 1), strings.Join(file.Lines, "\n"))
		}
	}
	r.follow()
	sorted := func(text string) []string { return slices.Sorted(strings.Lines(text)) }
	if !slices.Equal(sorted(r.String()), sorted(caseNamed("pi").Want+caseNamed("omp").Want)) {
		t.Errorf("got:\n%s", r)
	}
}

func TestOmpTitleIsOverwrittenInPlace(t *testing.T) {
	c, r := caseNamed("omp"), newRecord(t)
	c.Install(r.Home)
	r.follow()
	r.Write(c.Files[0].Path, strings.Replace(r.Read(c.Files[0].Path), "Build fix", "Fix build", 1))
	r.follow()
	r.expect(strings.Replace(c.Want, "Build fix", "Fix build", 1))
}

func TestOpencodeDatabaseIsMoved(t *testing.T) {
	c, r := caseNamed("opencode.1"), newRecord(t)
	t.Setenv("OPENCODE_DB", r.Path("data/mine.db"))
	c.Files[0].Path = "data/mine.db"
	c.Install(r.Home)
	r.Write("data/other.db", "not a database, and not opencode's either")
	r.follow()
	r.expect(c.Want)
}

func TestOpencodeReadsOnlyWhatChanged(t *testing.T) {
	c, r := caseNamed("opencode.2"), newRecord(t)
	c.Install(r.Home)
	r.follow()
	path := r.SQL(c.Files[1].Path, `INSERT INTO session_message VALUES ('main', 'user', 11, 1767225700000, 1767225700000, '{"text":"More"}', 'n9')`)
	var got []string
	for batch, err := range transcript.Opencode().Read(path, r.cursors["opencode"+path]) {
		r.Check(err)
		for _, thread := range batch.Threads {
			for _, m := range thread.Messages {
				got = append(got, m.Text)
			}
		}
	}
	// The last row is read again, since it may have changed in the same millisecond.
	if want := []string{"So far: no rule.", "More"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUnknownRowsAreCountedAndSkipped(t *testing.T) {
	for name, statement := range map[string]string{
		"hermes":     `INSERT INTO messages (session_id, role, content) VALUES ('main', 'hologram', 'NEVER')`,
		"opencode.1": `INSERT INTO part VALUES ('z', 'm2', 'main', 1, '{"type":"hologram","text":"NEVER"}')`,
		"opencode.2": `INSERT INTO session_message VALUES ('main', 'assistant', 99, 1, 1, '{"time":{"completed":1},"parts":"elsewhere"}', 'z')`,
	} {
		t.Run(name, func(t *testing.T) {
			c, r := caseNamed(name), newRecord(t)
			c.Install(r.Home)
			r.SQL(c.Files[slices.IndexFunc(c.Files, transcripts.File.IsDatabase)].Path, statement)
			r.follow()
			if r.expect(c.Want); r.unknown != 1 {
				t.Errorf("%d rows are unknown", r.unknown)
			}
		})
	}
}

func TestDatabaseIsReadWhileItsAgentHasItOpen(t *testing.T) {
	c, r := caseNamed("hermes"), newRecord(t)
	db, err := sqlite.Open(r.SQL(c.Files[0].Path, "PRAGMA journal_mode = WAL"))
	r.Check(err)
	defer db.Close()
	r.Check(db.Conn.Exec("PRAGMA synchronous = OFF;" + strings.Join(c.Files[0].Lines, "\n") + "BEGIN; UPDATE sessions SET title = 'NEVER';"))
	c.Files = c.Files[1:]
	c.Install(r.Home)
	r.follow()
	r.expect(c.Want)
}

func TestKiroLeavesOutEveryToolOfOurs(t *testing.T) {
	r := newRecord(t)
	for _, tool := range tools.All() {
		if tool.Effect == tools.Reads {
			r.Append(".kiro/sessions/01/sess_1/messages.jsonl", fmt.Sprintf(`{"id":%q,"payload":{"type":"tool_call","toolCallId":"c","toolName":%[1]q}}
{"payload":{"type":"tool_result","toolCallId":"c","content":"NEVER"}}
`, tool.Name))
		}
	}
	if r.follow(); len(r.messages) != r.records/2 || r.records == 0 {
		t.Errorf("%d records gave %d messages", r.records, len(r.messages))
	}
}
