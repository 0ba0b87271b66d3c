package failure

import "testing"

func TestWhichLinesTellOfTrouble(t *testing.T) {
	for want, lines := range map[Severity][]string{
		Grave: {
			"main.c:3:5: error: expected ';'", "error[E0308]: mismatched types", "--- FAIL: TestX (0.00s)", "npm ERR! code ENOENT", "panic: boom",
			"Traceback (most recent call last):", "ModuleNotFoundError: No module named 'x'", "java.lang.NullPointerException", "./a.go:4:2: undefined: x",
			"fatal: not a git repository", "  ✗ adds", "10 failed, 3 passed", `{"level":"error"}`, "make: *** [all] Error 1", "error: 0x5 is too large",
			"java.io.IOException: closed", "urllib.error.URLError: timed out", "a.ts(1,1): error TS2304: x", "Segmentation fault (core dumped)",
		},
		Suspect:  {"sh: x: command not found", "cat: x: No such file or directory", "Permission denied (publickey).", "Found 3 errors."},
		Harmless: {"cc -Werror error.c", "src/errors/a.go", "3 passed; 0 failed", "0 errors", "failures: 0, ok", `{"error":null}`, "no errors", "terror", "on_error", ""},
	} {
		for _, line := range lines {
			if got, _ := Judge(line); got != want {
				t.Errorf("%q has severity %d, want %d", line, got, want)
			}
		}
	}
}
