package privacy

import "testing"

func TestCommandsThatNameWhatToHideAreIgnored(t *testing.T) {
	for want, commands := range map[bool][]string{
		true:  {"nacre forget --query x", `.\nacre.exe forget --query x`, `& 'C:\My tools\nacre.exe' scrub add x`},
		false: {"nacre search x", "nacre.exe doctor", "restic forget"},
	} {
		for _, command := range commands {
			if new(Policy).Ignores(command, "") != want {
				t.Errorf("%q: want %v", command, want)
			}
		}
	}
}
