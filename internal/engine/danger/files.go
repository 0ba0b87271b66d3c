package danger

import (
	"slices"
	"strings"

	"nacre/internal/cmdline"
)

var (
	disk = pattern(`^(of=)?(/dev/(sd|hd|vd|xvd|nvme|mmcblk|r?disk|md|dm-|loop|mapper/|nbd|ada|da\d|k?mem$|vg|\$)|\\\\\.\\)`)
	// A substitution counts, as do the extended globs, such as !(keep).
	wildcard   = pattern(`[*?\x60]|[$!@+]\(|\[.+\]|^\^`)
	systemFile = pattern(`^(/etc/(passwd|shadow|group|sudoers|fstab|hosts)$|/boot/|/proc/sysrq-trigger$)|/\.(ssh/(authorized_keys|id_\w+)|bashrc|zshrc|profile)$`)
)

func rateRedirects(c *cmdline.Command) Rating {
	for _, r := range c.Redirects {
		overwrites := r.Op == ">" || r.Op == ">|" || r.Op == "&>"
		switch {
		case strings.Contains(r.Op, ">") && disk().MatchString(r.Target.Text):
			return Rating{High, "writes straight to a disk"}
		case overwrites && systemFile().MatchString(r.Target.Text):
			return Rating{High, "overwrites a file that the system or your login needs"}
		case r.Op == "<" && r.Target.Text == "/dev/null" && c.Program() == "tee",
			overwrites && printsNothing(c) && !strings.HasPrefix(r.Target.Text, "/dev/"):
			return Rating{Medium, "empties a file"}
		}
	}
	return Rating{}
}

func printsNothing(c *cmdline.Command) bool {
	var words []string
	for _, word := range c.Args {
		if word.Text != "" {
			words = append(words, word.Text)
		}
	}
	// The end of a group or loop, as in "{ a; b; } > file", is also a command without words.
	bare := len(c.Words) == 0 && !c.EndsGroup
	return bare || slices.Contains([]string{":", "true", "echo", "echo -n", "printf", "cat /dev/null"}, strings.Join(words, " "))
}
