package privacy

import (
	"testing"
)

func FuzzCommandsThatPrintSecrets(f *testing.F) {
	f.Add(`docker exec web sh -c 'echo "${A_TOKEN:-x}" < a' | nacre search --`)
	f.Add("git config --get; kubectl get secret -o; bash --rcfile")
	f.Fuzz(func(t *testing.T, line string) {
		QuotesRecord(line)
		if PrintsSecret(line); !PrintsSecret("cat .env\n" + line) {
			t.Error("a later line hid the first")
		}
	})
}
