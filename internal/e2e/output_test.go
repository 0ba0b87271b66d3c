package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"nacre/internal/config"
	"nacre/internal/scrub"
	"nacre/internal/store/capture"
	"nacre/internal/store/journal"
	"nacre/internal/testkit"
	"nacre/internal/timeline"
)

// terminal files runs and captures as the hook and the recorder do.
type terminal struct {
	*testkit.Home
	dirs     config.Dirs
	scrubber *scrub.Scrubber
	dir      string
	session  string
	clock    time.Time
	limit    int
}

func newTerminal(t *testing.T) *terminal {
	t.Helper()
	home := testkit.NewHome(t)
	home.Run("config", "enable", "output")
	scrubber, err := scrub.New(scrub.Rules{})
	home.Check(err)
	return &terminal{home, config.Dirs{Data: home.Path(".local/share/nacre")}, scrubber, "/app", "", time.Now().Add(-time.Hour), 4 << 20}
}

func (term *terminal) begin(command string) timeline.ID {
	id := timeline.NewID()
	term.clock = term.clock.Add(time.Second)
	term.Check(journal.Add(term.dirs, journal.Event[scrub.Text]{
		Run: id, Command: term.scrubber.Command(command), Outcome: timeline.Outcome{Start: timeline.Some(term.clock.UnixMilli())},
		Details: timeline.Details[scrub.Text]{Dir: term.scrubber.Name(term.dir), Session: term.scrubber.Name(term.session)},
	}))
	return id
}

func (term *terminal) end(id timeline.ID, exit int64) string {
	term.Check(journal.Add(term.dirs, journal.Event[scrub.Text]{Run: id, End: true, Outcome: timeline.Outcome{Exit: timeline.Some(exit), Duration: timeline.Some(5)}}))
	return id.String()
}

func (term *terminal) capture(id timeline.ID, text string) *capture.Writer {
	writer, err := capture.Create(term.dirs, id, term.limit, "")
	term.Check(err)
	term.Check(writer.Append(capture.Lines[scrub.Text]{First: 1, Text: term.scrubber.Output(text)}))
	return writer
}

func (term *terminal) finish(writer *capture.Writer, progress capture.Progress[scrub.Text]) {
	progress.Finished = true
	term.Check(writer.Update(progress))
	term.Check(writer.Close())
}

func (term *terminal) ran(command string, exit int64, text string) string {
	id := term.begin(command)
	term.finish(term.capture(id, text), capture.Progress[scrub.Text]{})
	return term.end(id, exit)
}

func (term *terminal) state(id string) string {
	return term.JSON("output", "show", "--json", id)[0]["state"].(string)
}

func (term *terminal) found(args ...string) []string {
	return term.Commands(append([]string{"output", "search", "--json"}, args...)...)
}

func numberedLines(format string, first, last int) string {
	var text strings.Builder
	for n := first; n <= last; n++ {
		fmt.Fprintf(&text, format+"\n", n)
	}
	return text.String()
}

// answer makes a call that must succeed, and say each of some things.
func (a agent) answer(tool string, arguments object, says ...string) string {
	a.t.Helper()
	text, isError := a.use(tool, arguments)
	for _, want := range append(says, "") {
		if isError || !strings.Contains(text, want) {
			a.t.Fatalf("%s %.100s does not say %q:\n%.3000s", tool, fmt.Sprint(arguments), want, text)
		}
	}
	return text
}

func (a agent) refusal(tool string, arguments object, says string) {
	a.t.Helper()
	if text, isError := a.use(tool, arguments); !isError || !strings.Contains(text, says) {
		a.t.Errorf("%s %.100s is no error that says %q: %s", tool, fmt.Sprint(arguments), says, text)
	}
}

func TestOutputThatIsOffNamesTheCommandThatTurnsItOn(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	home.ImportRuns(run("make", time.Minute, "exit", 2))
	client := connect(t, home)
	client.refusal("read_output", object{"id": "last"}, "nacre config enable output")
	client.refusal("search_output", object{"terms": []string{"x"}}, "nacre config enable output")
	expectResult(t, home.Try("config", "enable", "outptu"), 2, "the features are output")
	home.Run("config", "enable", "output")
	client.answer("read_output", object{"id": "last"}, "not captured")
	client.answer("search_output", object{"terms": "x"}, "No output holds")
}

func TestReadingOutputByRange(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	id := term.ran("seq", 0, numberedLines("row %d", 1, 5000))
	term.ran("nacre output show last | less", 0, "")
	client := connect(t, term.Home)
	for _, c := range []struct {
		ranges any
		want   []string
	}{
		{[][]int{{2, 3}}, []string{"2: row 2", "3: row 3"}},
		{[][]int{{-2, -1}, {1, 1}, {4999, 9999}}, []string{"1: row 1", "4999: row 4999", "5000: row 5000"}},
		{[]int{1939, -3061}, []string{"1939: row 1939", "1940: row 1940"}},
		{"7-8,-1:", []string{"7: row 7", "8: row 8", "5000: row 5000"}},
		{[][]int{{6000, 6001}}, nil},
	} {
		expect(t, recorded(client.answer("read_output", object{"id": "last", "ranges": c.ranges}, id, "5000 lines"))[1:], c.want...)
	}
	for ranges, says := range map[string]string{"[[0,3]]": "from 1", "[[5,3]]": "backwards", "[[1,2,3]]": "pairs", "x": "pairs"} {
		client.refusal("read_output", object{"id": id, "ranges": ranges}, says)
	}
	if got := term.Run("output", "show", id[:8], "--raw"); got != numberedLines("row %d", 1, 5000) {
		t.Errorf("got %.100q", got)
	}
}

func TestEveryCutSaysWhichCallFetchesTheRest(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	text := strings.Repeat("\n", 4000) + strings.Repeat("é wide ", 6000) + "\n" + numberedLines("[id:000000000000] Note: %d", 1, 900)
	client, arguments := connect(t, term.Home), object{"id": term.ran("cat", 0, text), "ranges": "[[1,-1]]"}
	lines := make([]string, 4901)
	for next := []string{}; next != nil; {
		page := client.answer("read_output", arguments)
		for _, line := range recorded(page)[1:] {
			number, rest, _ := strings.Cut(line, ": ")
			var n int
			term.Check(json.Unmarshal([]byte(number), &n))
			lines[n-1] += rest
		}
		if next = regexp.MustCompile(`(?m)^\(cut.*ranges=(\[[^ )]*)(?: and offset=(\d+))?`).FindStringSubmatch(page); next != nil {
			arguments["ranges"], arguments["offset"] = next[1], next[2]
		}
	}
	if strings.Join(lines, "\n")+"\n" != text {
		t.Error("the pages do not add up to the output")
	}
}

func TestADigestHasTheStartTheErrorsAndTheEnd(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	noise := func(first, last int) string {
		return numberedLines("cc -Werror -c src/error_%[1]d.c\nchecked errors/%[1]d.h: 0 errors, failed: 0", first, last)
	}
	id := term.ran("make", 2, "building\n"+noise(1, 2000)+"in function f\nmain.c:7: error: no member x\n  s.x = 1\n"+
		strings.Repeat("retrying\n", 3000)+noise(1, 2000)+strings.Repeat("x ", 900)+"TypeError: not a function\n"+noise(1, 2000)+"make: *** stopped\n")
	text := connect(t, term.Home).answer("read_output", object{"id": id}, "| 1: building", "| 4002: in function f", "| 4003: main.c:7: error: no member x",
		"| 4004:   s.x = 1", "2998 more like line 4005", "TypeError: not a function", "| 15006: make: *** stopped", "ranges=")
	if len(text) > 8000 {
		t.Errorf("the digest has %d bytes", len(text))
	}
}

func TestTheKindsOfNothingAreToldApart(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	with := func(progress capture.Progress[scrub.Text]) string {
		id := term.begin("other")
		term.finish(term.capture(id, ""), progress)
		return term.end(id, 0)
	}
	killed := term.begin("killed")
	term.Check(term.capture(killed, "half\n").Close())
	says := map[string]string{
		term.ran("true", 0, ""):       "printed nothing",
		term.end(term.begin("ls"), 0): "not captured",
		killed.String():               "the end may be missing",
		with(capture.Progress[scrub.Text]{Withheld: capture.PrintsSecret}): "withheld, because its job is to print a secret",
		with(capture.Progress[scrub.Text]{FullScreen: true}):               "full-screen",
	}
	term.clock = term.clock.Add(-400 * day)
	says[term.ran("old", 0, "long ago\n")] = "has expired"
	client := connect(t, term.Home)
	for id, want := range says {
		client.answer("read_output", object{"id": id}, want)
	}
	var marked []string
	for _, hit := range term.JSON("search", "--json") {
		if hit["has_output"] == true {
			marked = append(marked, hit["command"].(string))
		}
	}
	expect(t, marked, "killed")
	client.answer("search_history", object{"query": "killed"}, "output=available")
}

func TestLinesKeepTheirNumbersWhenTheMiddleIsDropped(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	term.limit = 20_000
	client, id := connect(t, term.Home), term.begin("flood")
	writer := term.capture(id, numberedLines("row %d", 1, 50_000))
	check := func(state string) {
		client.answer("read_output", object{"id": id.String(), "ranges": "1,25000,-1"}, state, "| 1: row 1\n", "were not kept", "| 50000: row 50000\n")
		client.answer("read_output", object{"id": id.String()}, "| 50000: row 50000\n")
		hit := client.answer("search_output", object{"terms": []string{"row 49990"}, "context": 1})
		expect(t, recorded(hit), "flood", "49989: row 49989", "49990: row 49990", "49991: row 49991")
	}
	check("Still running")
	client.answer("search_history", object{"query": "flood"}, "output=available")
	term.finish(writer, capture.Progress[scrub.Text]{})
	term.Run("maintain")
	if left, _ := capture.List(term.dirs); len(left) > 0 {
		t.Error("the capture was not moved to the store")
	}
	check("Output: 50000 lines")
}

func TestSearchingOutput(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	term.ran("far", 0, "alpha\n"+numberedLines("filler %d", 1, 20_000)+"omega at DB7.Internal:5432\n")
	term.ran("refused", 1, "psql: Connection refused\nOR NEAR \"quoted\" 找不到文件 Überlauf\n")
	term.ran("backwards", 0, "refused the connection\nalphabet\n")
	defer term.capture(term.begin("server"), "connection-refused, still up\n").Close()
	for terms, want := range map[string][]string{
		"alpha|omega": {"far"}, "alpha": {"far"}, "alph": nil, "db7.internal": {"far"}, "alpha|psql": nil,
		"connection refused": {"server", "refused"}, "connection|refused": {"server", "backwards", "refused"},
		`OR|NEAR(|"quoted`: {"refused"}, "alpha OR psql": nil, "alph*": nil, "文件": {"refused"}, "üBERLAUF": {"refused"},
	} {
		expect(t, term.found(strings.Split(terms, "|")...), want...)
	}
	expect(t, term.found("refused", "--failed"), "refused")
	expect(t, term.found("refused", "--dir", "/elsewhere"))
	client := connect(t, term.Home)
	hit := client.answer("search_output", object{"terms": []any{"omega", "alpha", 5432}, "context": 0})
	expect(t, recorded(hit), "far", "1: alpha", "20002: omega at DB7.Internal:5432")
	client.refusal("search_output", object{"terms": []string{"=>"}}, "no letter or digit")
	client.refusal("search_output", object{"terms": []string{}}, "at least one term")
	client.refusal("search_output", object{"terms": "a", "cursor": "20"}, "not from this search")
	wide := term.ran("wide", 0, strings.Repeat(strings.Repeat("pad ", 5000)+"needle\n", 150))
	if text := client.answer("search_output", object{"terms": "needle", "context": 999, "id": wide}, "pad needle", "150 matches"); len(text) > 8000 {
		t.Errorf("the result has %d bytes", len(text))
	}
}

func TestPagesAndFiltersMissNoOutput(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	term.clock = term.clock.Add(-100 * day)
	var all, rare []string
	for n := range 900 {
		command := fmt.Sprint("job ", n)
		term.clock, term.dir, all = term.clock.Add(time.Hour), "/app", append([]string{command}, all...)
		if n%290 == 3 {
			term.dir, rare = "/rare", append([]string{command}, rare...)
		}
		if term.ran(command, 0, "common\n"); n == 600 {
			term.Run("maintain") // so that some are in the index file, and some are not
		}
	}
	expect(t, term.found("common", "--dir", "/rare"), rare...)
	var paged []string
	for args := []string{"output", "search", "--json", "--limit=400", "--since=1000d", "common"}; ; {
		page := term.JSON(args...)
		if len(page) == 0 {
			break
		}
		for _, hit := range page {
			paged = append(paged, hit["command"].(string))
		}
		args = append(args, "--cursor="+page[len(page)-1]["cursor"].(string))
	}
	expect(t, paged, all...)
}
