package scrub

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

const (
	smalls   = "abcdefghijklmnopqrstuvwxyz"
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	numerals = "0123456789"
)

var alphabets = map[string]string{
	"alnum": smalls + capitals + numerals, "alpha": smalls + capitals, "digits": numerals,
	"lower": smalls + numerals, "upper": capitals + numerals, "hex": numerals + "abcdef", "hexupper": numerals + "ABCDEF",
	"b32": capitals + "234567", "b64": smalls + capitals + numerals + "+/", "url": smalls + capitals + numerals + "-_",
}

var placeholder = regexp.MustCompile(`<(\w+):(\d+)>|<(password|weak|strong|phrase|uuid|basic|begin)>`)

// expand fills in a case, so that no file holds anything like a real secret.
func expand(r *rand.Rand, template string) string {
	word := func() string {
		list := strings.Fields("harbour lantern meadow pepper quartz saddle tiger violet walnut")
		return list[r.IntN(len(list))]
	}
	return placeholder.ReplaceAllStringFunc(template, func(match string) string {
		m := placeholder.FindStringSubmatch(match)
		switch m[3] {
		case "password":
			return expand(r, []string{"<weak>", "<alnum:20>", "<alnum:7>%<alnum:4>^<alnum:6>"}[r.IntN(3)])
		case "weak":
			return word() + []string{word(), expand(r, "<digits:3>")}[r.IntN(2)]
		case "strong":
			return expand(r, "<alnum:7>!<alnum:3>&<alnum:7>")
		case "phrase":
			return word() + " " + word() + " " + word() + " " + word()
		case "uuid":
			return expand(r, "<hex:8>-<hex:4>-4<hex:3>-a<hex:3>-<hex:12>")
		case "basic":
			return base64.StdEncoding.EncodeToString([]byte(expand(r, "admin:<password>")))
		case "begin":
			return "BEGIN"
		}
		n, _ := strconv.Atoi(m[2])
		value := make([]byte, n)
		for i := range value {
			value[i] = alphabets[m[1]][r.IntN(len(alphabets[m[1]]))]
		}
		return string(value)
	})
}

type testCase struct {
	name, text string
	want       string // with «» for each mask
	command    bool
}

var marked = regexp.MustCompile(`«[^»]*»`)

func readCases(t testing.TB, seed uint64) []testCase {
	var cases []testCase
	for _, file := range []string{"testdata/secrets.txt", "testdata/harmless.txt"} {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for n, line := range strings.Split(strings.TrimSpace(string(data)), "\n") {
			if line[0] == '#' {
				continue
			}
			text := expand(rand.New(rand.NewPCG(seed, uint64(len(line)))), strings.ReplaceAll(line[2:], "⏎", "\n"))
			cases = append(cases, testCase{
				name:    fmt.Sprintf("%s:%d", file, n+1),
				text:    strings.NewReplacer("«", "", "»", "").Replace(text),
				want:    marked.ReplaceAllString(text, "«»"),
				command: line[0] == 'c',
			})
		}
	}
	return cases
}

func (c testCase) scrub(s *Scrubber, text string) string {
	if c.command {
		return s.Command(text).String()
	}
	return s.Output(text).String()
}

var anyMask = regexp.MustCompile(`\[secret:\w+\]`)

func TestCases(t *testing.T) {
	s := mustNew(t, Rules{})
	for seed := range uint64(5) {
		for _, c := range readCases(t, seed) {
			got := c.scrub(s, c.text)
			if anyMask.ReplaceAllString(got, "«»") != c.want {
				t.Errorf("%s:\n  in %q\n got %q", c.name, c.text, got)
			}
			if again := c.scrub(s, got); again != got {
				t.Errorf("%s: scrubbing %q again gives %q", c.name, got, again)
			}
		}
	}
}

func TestOutputAsPeopleSaveIt(t *testing.T) {
	s := mustNew(t, Rules{})
	for _, c := range readCases(t, 0) {
		saved := func(text string) string { return "\ufeff" + strings.ReplaceAll(text+"\n", "\n", "\r\n") }
		if got, want := s.Output(saved(c.text)).String(), saved(s.Output(c.text).String()); got != want {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, want)
		}
	}
}

func TestColourCodesHideNothingAndStay(t *testing.T) {
	const code = "\x1b[01;31m\x1b[K"
	s, r := mustNew(t, Rules{}), rand.New(rand.NewPCG(1, 1))
	for _, c := range readCases(t, 0) {
		cut := r.IntN(len(c.text))
		got := c.scrub(s, c.text[:cut]+code+c.text[cut:])
		if !strings.Contains(got, code) || strings.Replace(got, code, "", 1) != c.scrub(s, c.text) {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
}
