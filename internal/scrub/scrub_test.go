package scrub

import (
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
)

func mustNew(t testing.TB, rules Rules) *Scrubber {
	s, err := New(rules)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func fake(template string) string { return expand(rand.New(rand.NewPCG(7, 7)), template) }

func TestUserRules(t *testing.T) {
	s := mustNew(t, Rules{
		Patterns:   []string{`ticket-(\d+)`, `(?:a=(\d)|b=(\d))`, `(?i)\bsecret\w*`, `z*`},
		Exceptions: []string{`demo|demo123`, `7`},
	})
	for text, want := range map[string]string{
		"see ticket-42 and ticket-7": "see ticket-[secret:custom] and ticket-7",
		"b=2 SecretProject":          "b=[secret:custom] [secret:custom]",
		"PASSWORD=demo123 run":       "PASSWORD=demo123 run",
		"PASSWORD=demo1234 run":      "PASSWORD=[secret:password] run",
	} {
		if command, output := s.Command(text).String(), s.Output(text).String(); command != want || output != want {
			t.Errorf("%q: got %q and %q, want %q", text, command, output, want)
		}
	}
	for _, rules := range []Rules{{Patterns: []string{"(x"}}, {Exceptions: []string{"(x"}}} {
		if _, err := New(rules); err == nil || !strings.Contains(err.Error(), `"(x"`) {
			t.Errorf("got %v, want an error that names the pattern", err)
		}
	}
}

func TestVersion(t *testing.T) {
	seen := map[int64]bool{}
	for _, rules := range []Rules{{}, {Patterns: []string{"a"}}, {Exceptions: []string{"a"}}, {Patterns: []string{"a", "b"}}, {Patterns: []string{"a b"}}} {
		v := mustNew(t, rules).Version()
		if seen[v] || v <= 0 || v != mustNew(t, rules).Version() {
			t.Errorf("%q: version %d is not its own, positive and stable", rules, v)
		}
		seen[v] = true
	}
}

func TestName(t *testing.T) {
	s := mustNew(t, Rules{Patterns: []string{"acme"}})
	for text, want := range map[string]string{
		"/src/password=reset/token: one":     "/src/password=reset/token: one",
		fake("/tmp/ghp_<alnum:36>/acme"):     "/tmp/[secret:github]/[secret:custom]",
		fake("https://me:<weak>@host.test/"): "https://me:[secret:password]@host.test/",
	} {
		if got := s.Name(text).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFindMask(t *testing.T) {
	for text, want := range map[string][2]int{
		"a [secret:jwt] [secret:key]":       {2, 14},
		"[secret:] [secret:A b] [secret:k]": {23, 33},
		"[secret:open":                      {-1, -1},
	} {
		if start, end := FindMask(text); [2]int{start, end} != want {
			t.Errorf("%q: got %d, %d, want %d", text, start, end, want)
		}
	}
}

func TestSecretAcrossQuotesKeepsTheQuotes(t *testing.T) {
	got := mustNew(t, Rules{}).Command(`PASSWORD='one'"two three"four run`).String()
	if want := `PASSWORD='[secret:password]'"" run`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func streamed(t testing.TB, s *Scrubber, text string, size func() int) string {
	var out strings.Builder
	w := s.NewWriter(&out)
	for text != "" {
		n := min(size(), len(text))
		if _, err := io.WriteString(w, text[:n]); err != nil {
			t.Fatal(err)
		}
		if text = text[n:]; len(w.pending) > maxLine {
			t.Fatalf("%d bytes are held back", len(w.pending))
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestWriterIgnoresHowWritesAreSplit(t *testing.T) {
	var all strings.Builder
	for _, c := range readCases(t, 0) {
		all.WriteString(c.text + "\n\xff\n")
	}
	s := mustNew(t, Rules{})
	var group sync.WaitGroup
	for _, limit := range []int{1, 7, 5000} {
		group.Go(func() {
			r := rand.New(rand.NewPCG(1, 2))
			if streamed(t, s, all.String(), func() int { return 1 + r.IntN(limit) }) != s.Output(all.String()).String() {
				t.Errorf("writes of up to %d bytes change the result", limit)
			}
		})
	}
	group.Wait()
}

func TestLongLines(t *testing.T) {
	s := mustNew(t, Rules{})
	check := func(text, want string) {
		t.Helper()
		if got := s.Output(text).String(); got != want || streamed(t, s, text, func() int { return 50_001 }) != want {
			t.Errorf("a line of %d bytes became %d bytes, want %d", len(text), len(got), len(want))
		}
	}
	for _, edge := range []int{maxLine - overlap, maxLine} {
		for _, offset := range []int{-25, -14, -5, 0} {
			head, tail := strings.Repeat(".", edge+offset), strings.Repeat(" ", 2*overlap)
			check(head+fake(` "password": "<alnum:20>"`)+tail, head+` "password": "[secret:password]"`+tail)
		}
	}
	check("TOKEN="+strings.Repeat(fake("<alnum:64>"), maxLine/32)+" end", "TOKEN=[secret:token] end")
	filler := strings.Repeat("echo 'one two'; ", 1<<18)
	if s.Command(filler+"mysql -pwalnut7").String() != filler+"mysql -p[secret:password]" {
		t.Error("the secret at the end of a 4 MB command remains")
	}
}

func TestWriterReportsFailure(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	w := mustNew(t, Rules{}).NewWriter(writer)
	if _, err := io.WriteString(w, "line\n"); !errors.Is(err, io.ErrClosedPipe) || !errors.Is(w.Close(), io.ErrClosedPipe) {
		t.Errorf("got %v, want the pipe's error from Write and Close", err)
	}
}

// Scrubbing only ever removes bytes and adds masks, and once is enough.
func FuzzScrub(f *testing.F) {
	for _, c := range readCases(f, 0) {
		f.Add(c.text)
	}
	s := mustNew(f, Rules{})
	f.Fuzz(func(t *testing.T, text string) {
		for _, scrub := range []func(string) Text{s.Command, s.Output, s.Name} {
			got := scrub(text).String()
			if again := scrub(got).String(); again != got {
				t.Fatalf("%q became %q, then %q", text, got, again)
			}
			rest := text
			for _, c := range []byte(withoutMasks(got)) {
				i := strings.IndexByte(rest, c)
				if i < 0 {
					t.Fatalf("%q became %q", text, got)
				}
				rest = rest[i+1:]
			}
		}
	})
}
