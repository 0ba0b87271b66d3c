package internal

import (
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"nacre/internal/testkit"
)

// layers is the import order: a package may import those below it, and its own subpackages and parent.
var layers = strings.Fields(`
	cli mcp picker chat tui gateway setup assistant tools recall ingest source index store notes engine llm
	match failure task background privacy sqlite scrub cmdline visible project listing config safefile timeline lenient wordlist`)

func layerOf(importPath string) (name string, ours bool) {
	rest, ours := strings.CutPrefix(importPath, "nacre/internal/")
	name, _, _ = strings.Cut(rest, "/")
	return name, ours
}

// packages maps each of our packages to a field of go list, such as Imports.
func packages(t *testing.T, field string) map[string][]string {
	t.Helper()
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, "nacre/internal/...", "nacre/cmd/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	all := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		all[words[0]] = words[1:]
	}
	return all
}

func TestImportsRunOneWay(t *testing.T) {
	for path, imports := range packages(t, "Imports") {
		from, ours := layerOf(path)
		if !ours || from == "testkit" || from == "e2e" {
			continue
		}
		if !slices.Contains(layers, from) {
			t.Errorf("%s has no place in the import order", path)
		}
		for _, imported := range imports {
			if to, ours := layerOf(imported); ours && slices.Index(layers, to) < slices.Index(layers, from) {
				t.Errorf("%s imports %s, which is above it", path, imported)
			}
		}
	}
}

func TestForbiddenDependencies(t *testing.T) {
	deps := packages(t, "Deps")
	for _, ban := range []struct{ from, to, because string }{
		{"internal/gateway", `^nacre/internal/(store|index|ingest|recall|tools|notes|source)\b`, "it may serve a team, and must not read the personal store"},
		{"internal/source/shell", `sqlite|cobra`, "record runs at every prompt"},
		{"cmd/nacre", `glamour|chroma/v2/(lexers|styles)|lipgloss|wazero`, "it takes milliseconds to start, or runs a program as it does"},
	} {
		for _, dep := range deps["nacre/"+ban.from] {
			if regexp.MustCompile(ban.to).MatchString(dep) {
				t.Errorf("%s depends on %s, but %s", ban.from, dep, ban.because)
			}
		}
	}
}

// Every linked package initialises at every prompt and every search. The budget
// counts allocations, which unlike time do not depend on the machine.
func TestInitialisationBudget(t *testing.T) {
	const mostAllocations, mostBytes = 8000, 1 << 20
	allocations, bytes := 0, 0
	for _, found := range initTrace(t, `(\d+) bytes, (\d+) allocs`) {
		size, _ := strconv.Atoi(found[1])
		count, _ := strconv.Atoi(found[2])
		allocations, bytes = allocations+count, bytes+size
	}
	if allocations == 0 || allocations > mostAllocations || bytes > mostBytes {
		t.Errorf("packages initialise with %d allocations of %d bytes; the budget is %d of %d", allocations, bytes, mostAllocations, mostBytes)
	}
}

func initTrace(t *testing.T, pattern string) [][]string {
	t.Helper()
	home := testkit.NewHome(t)
	home.Env = append(home.Env, "GODEBUG=inittrace=1")
	return regexp.MustCompile(pattern).FindAllStringSubmatch(home.Try("--version").Stderr, -1)
}
