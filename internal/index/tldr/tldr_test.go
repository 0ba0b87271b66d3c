package tldr

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nacre/internal/testkit/tinymodel"
)

func pagesOf(t testing.TB, change func(string) string) *Pages {
	files := map[string]string{}
	for name, text := range map[string]string{
		"common/box":      "> Boxes.\n> More information: <https://example.com>.\n- Top:\n`box top`",
		"common/box-sys":  "> System.\n- Usage:\n`box sys df`\n- Prune:\n`box sys prune`\n- Prune [a]ll:\n`box sys prune {{[-a|--all]}}`\n- Force:\n`box sys prune -f`",
		"common/bx":       "> This command is an alias of `box sys`.\n- View the original:\n`tldr box sys`",
		"common/loop":     "> This command is an alias of `loop`.",
		"common/tar":      "> Archives.\n- Create:\n`tar czf {{path/to/target}}`\n- Extract:\n`tar xf {{path/to/source}}`",
		"common/wc":       "> Counts.\n- Everything:\n`wc {{path/to/file}}`\n- Lines:\n`wc {{[-l|--lines]}}`",
		"osx/wc":          "> Counts on a Mac.\n- Longest:\n`wc -L`",
		"pages.fr/osx/wc": "> Compte.\n- Mots:\n`wc -w`",
	} {
		files[name+".md"] = change(text + "\n")
	}
	dir := t.TempDir()
	archive, target := filepath.Join(dir, "zip"), filepath.Join(dir, "pages")
	if err := os.WriteFile(archive, []byte(tinymodel.Zip(files)), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := Prepare(archive, target); err != nil {
		t.Fatal(err)
	}
	pages, err := Open(target)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pages.Close)
	return pages
}

func TestDescribe(t *testing.T) {
	asWindowsSaves := func(text string) string { return "\ufeff" + strings.TrimSpace(strings.ReplaceAll(text, "\n", "\r\n")) }
	for _, pages := range []*Pages{pagesOf(t, strings.Clone), pagesOf(t, asWindowsSaves)} {
		for command, want := range map[string]string{
			"box sys prune -af":               "System, Prune all, Force",
			"sudo A=1 box -H far sys df":      "System, Usage",
			"/usr/bin/bx prune --all":         "System, Prune all",
			"npx box@latest other":            "Boxes",
			"tar -xvf a.tgz | wc -l; wc -l":   "Archives, Extract, Count lines or rows, Counts, Lines",
			"tar czf a.tgz .":                 "Archives, Create",
			"find . -exec wc -L {} +":         "Counts, Longest",
			"wc -w notes":                     "Counts, Everything",
			"loop; unknown":                   "",
			"git reset --hard origin/main":    "Make the branch the same as the remote, dropping local work",
			"other --dry-run a b":             "Preview what would happen, without changing anything",
			"python3 -m pytest --durations=5": "Find the slowest tests",
		} {
			var got []string
			for _, step := range pages.Describe(command) {
				got = slices.Concat(got, step.Purposes, strings.Fields(step.Summary), step.Captions)
			}
			if strings.Join(got, ", ") != want {
				t.Errorf("%s: got %q, want %q", command, got, want)
			}
		}
	}
}

func TestEveryIdiomCanBeReached(t *testing.T) {
	for program, list := range idioms() {
		for _, each := range list {
			args := []string{program}
			for _, spellings := range each.needs {
				args = append(args, strings.TrimPrefix(spellings[0], "*"))
			}
			if got := purposes(args); !slices.Contains(got, each.purpose) {
				t.Errorf("%q gives %q, without %q", args, got, each.purpose)
			}
		}
	}
}

func FuzzDescribe(f *testing.F) {
	pages := pagesOf(f, strings.Clone)
	f.Add("npx box sys prune -af | find -exec", "> a\n- b:\n`x {{[-ab|--a --b]}} {{[]}} {{[|]}} {{`")
	f.Fuzz(func(t *testing.T, command, page string) {
		if len(pages.Describe(command)) > mostSteps || len(parsePage("x", page).captions(strings.Fields(command))) > 3 {
			t.Error("the description is too long")
		}
	})
}
