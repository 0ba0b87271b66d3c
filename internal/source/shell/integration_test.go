//go:build unix && integration

package shell_test

var moreFlavours = []flavour{
	{name: "bash-3.2", shell: "bash", program: "$TEST_BASH_3", rc: debianOptions},
	{name: "bash-4.4", shell: "bash", program: "$TEST_BASH_4", rc: debianOptions},
	{name: "bash-preexec", shell: "bash", program: "bash", needs: "TEST_BASH_PREEXEC", rc: debianOptions + `. "$TEST_BASH_PREEXEC"` + "\n"},
	{name: "fish-4", shell: "fish", program: "$TEST_FISH_4"},
}
