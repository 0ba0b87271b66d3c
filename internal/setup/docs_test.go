package setup

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"nacre/internal/config"
	"nacre/internal/setup/document"
	"nacre/internal/source/agent"
	"nacre/internal/testkit"
)

var updateDocs = flag.Bool("update", false, "rewrite the table in docs/configuration.md")

func TestSettingsAreDocumented(t *testing.T) {
	const start, end = "-update -->\n", "<!-- End of the generated table. -->"
	docs := &testkit.Home{T: t, Dir: "../../docs"}
	page := docs.Read("configuration.md")
	head, _, _ := strings.Cut(page, start)
	_, tail, _ := strings.Cut(page, end)
	want := head + start + "\n" + settingsTable() + "\n" + end + tail
	if *updateDocs {
		docs.Check(os.WriteFile(docs.Path("configuration.md"), []byte(want), 0o644))
	} else if page != want {
		t.Errorf("docs/configuration.md is out of date; run: go test ./internal/setup -run %s -update", t.Name())
	}
}

func settingsTable() string {
	var table strings.Builder
	table.WriteString("| Key | Default | Meaning |\n|---|---|---|\n")
	cfg := config.Defaults()
	for _, key := range cfg.Keys() {
		help := strings.NewReplacer("|", `\|`, "*", `\*`).Replace(key.Help())
		if len(key.Choices()) > 0 {
			help += " One of `" + strings.Join(key.Choices(), "`, `") + "`."
		}
		fmt.Fprintf(&table, "| `%s` | `%s` | %s |\n", key.Name, document.TOMLValue(key.Value()), help)
	}
	return table.String()
}

func TestAgentsAreDocumented(t *testing.T) {
	page := (&testkit.Home{T: t, Dir: "../../docs"}).Read("agents.md")
	for _, name := range agent.Names() {
		if !strings.Contains(page, "| `"+name+"` |") {
			t.Errorf("docs/agents.md has no row for %s", name)
		}
	}
}
