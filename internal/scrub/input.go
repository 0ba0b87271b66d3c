package scrub

import (
	"slices"
	"strings"

	"nacre/internal/cmdline"
)

// Programs that read a password from standard input.
var passwordReaders = &set{list: `passwd chpasswd smbpasswd vncpasswd kpasswd saslpasswd2 mkpasswd htpasswd kinit su cryptsetup argon2 sshpass
	openconnect veracrypt secret-tool keepassxc-cli gocryptfs encfs wpa_passphrase pamtester systemd-creds convertto-securestring`}

// reads returns what the standard input of c is known to be.
func reads(c *cmdline.Command) label {
	a := arguments{Command: c}
	for _, w := range c.Words[:len(c.Words)-len(c.Args)] {
		if w.Text == "--stdin" || len(w.Text) < 5 && isOption(w.Text) && strings.Contains(w.Text, "S") {
			return password // sudo -S
		}
	}
	for i, w := range c.Words {
		name := strings.ToLower(w.Text)
		fromInput := strings.HasSuffix(name, "stdin") || strings.HasSuffix(name, "-fd") || strings.HasSuffix(name, "=-") || name == "--with-token"
		if next := i + 1; next < len(c.Words) && words("- stdin /dev/stdin").has(c.Words[next].Text) {
			fromInput = true
		}
		switch {
		case passwordReaders.has(cmdline.ProgramName(name)) && (!strings.Contains(name, "/") || strings.Contains(name, "bin/")):
			return password
		case fromInput && words("pass token secret key").within(name) && !strings.Contains(name, "pub"):
			return password
		case name == "sudo" && i+1 < len(c.Words) && c.Words[i+1].Text == "-S":
			return password
		}
	}
	switch program := c.Program(); {
	case searchPrograms.has(program) && program != "cat":
	case a.some(storeWords.hasFold) && a.has("create put set add write versions"), words("pass gopass passage").has(program) && a.has("insert add"),
		program == "ansible-vault":
		return secret
	case a.has("login unlock auth signin") || a.has("env") && a.has("add"):
		return secret.atMost(unlessName)
	case program == "base64" && !a.has("-d --decode"):
		return secret.atMost(unlessName)
	case program == "read":
		return classify(c.Args[len(c.Args)-1].Text)
	case program == "tee" && len(c.Args) > 1:
		return fileLabel(c.Args[len(c.Args)-1].Text)
	}
	return label{}
}

// fileLabel returns what the name of a file says about its contents.
func fileLabel(path string) label {
	l := classify(strings.TrimSuffix(cmdline.ProgramName(path), ".txt"))
	if strings.HasSuffix(path, "pgpass") {
		return label{} // its lines have a rule of their own
	}
	if l.level == never && strings.Contains(path, "secrets/") {
		l = secret
	}
	return l.atMost(unlessName)
}

// input finds the secrets that reach a program through its standard input.
func (a arguments) input() {
	var l label
	for _, r := range a.Redirects {
		if r.Op == ">" || r.Op == ">>" {
			l = fileLabel(r.Target.Text)
		}
	}
	prints := slices.IndexFunc(a.Args[:min(len(a.Args), 4)], func(w cmdline.Word) bool {
		return words("echo printf print yes write-output").hasFold(w.Text)
	})
	if a.Pipe != nil && (prints >= 0 || len(a.Args) == 1 || a.Program() == "cat") {
		l = reads(a.Pipe)
	}
	for i, r := range a.Redirects {
		if (r.Op == "<<" || r.Op == "<<<") && !r.Target.Script {
			if own := reads(a.Command); own.level > never {
				l = own
			}
			a.inputLines(&a.Redirects[i].Target, l)
			break
		}
	}
	if l.level == never {
		return
	}
	if prints < 0 {
		if len(a.Args) == 1 && a.Pipe != nil { // PowerShell and nushell pipe a bare string
			a.inputLines(&a.Args[0], l.atMost(unlessName))
		}
		return
	}
	a.printedArguments(prints, l)
}

// echoes reads a secret that is spelled out where a command or a file was
// expected: --password-file <(echo X), TOKEN=$(echo X).
func (a arguments) echoes() {
	for i := range a.Words {
		w := &a.Words[i]
		start := strings.Index(w.Text, "echo ")
		if start < 0 || strings.Trim(w.Text[strings.IndexByte(w.Text[:start], '=')+1:start], "<$(") != "" {
			continue
		}
		name := w.Text[:start]
		if !strings.Contains(name, "=") && i > 0 {
			name = a.Words[i-1].Text
		}
		if mentionsSecret(name) && !w.Script {
			n := len(a.spans)
			if c := cmdline.Parse(w.Text[start:])[0]; c.Pipe == nil {
				arguments{a.finder, c, a.trust}.printedArguments(0, password.atMost(unlessName))
			}
			a.shift(n, start)
			a.locate(n, w)
		}
	}
}

// printedArguments masks what the echo or printf at Args[program] prints.
func (a arguments) printedArguments(program int, l label) {
	for i := program + 1; i < len(a.Args); i++ {
		if text := a.Args[i].Text; !isOption(text) && (!strings.Contains(text, "%s") || a.Args[program].Text != "printf") {
			a.inputLines(&a.Args[i], l)
		}
	}
}

// inputLines masks each line of w, keeping the user of a user:password line.
func (a arguments) inputLines(w *cmdline.Word, l label) {
	if l.level == never {
		return
	}
	n := len(a.spans)
	start := 0
	for line := range strings.SplitSeq(strings.ReplaceAll(w.Text, `\n`, "\r\n"), "\n") {
		text, from, l := strings.TrimRight(line, "\r"), 0, l
		if name := skip(text, 0, lower|digit|underscore|dash|dot); name > 0 && at(text, name) == ':' && !isAddress(text) && !isUnusual(text[:name]) {
			from, l = name+1, l.raised()
		}
		isSetting := (nameByte|blank).all(pairName(text)) && l != password || oneOf(at(text, from), " {")
		if !isSetting && l.accepts(text[from:]) {
			a.add(w.Text, start+from, start+len(text), l.kind)
		}
		start += len(line) + 1
	}
	a.locate(n, w)
}
