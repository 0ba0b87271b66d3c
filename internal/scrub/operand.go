package scrub

import (
	"slices"
	"strings"

	"nacre/internal/cmdline"
)

var (
	setWords = &set{list: "set setx setenv config configure modify add put write connect create update edit hotspot config:set defaults"}
	// Programs whose arguments are patterns and file names.
	searchPrograms = &set{list: `grep egrep fgrep rg ag ack find fd locate man which ls cat cd vim vi nano less unset printenv mv cp rm touch
		mkdir chmod chown ln diff wc cut head tail tar stat getent`}
	// Subcommands that a list of packages, branches or services follows.
	listWords = &set{list: "install uninstall i up down start stop restart logs build checkout switch merge rebase diff branch push pull"}
	// Subcommands that a user and a password may follow.
	accountWords = &set{list: "login signin auth authenticate adduser add-user create-user user:password"}
)

// operands reads the arguments that no option names.
func (a arguments) operands() {
	if len(a.Args) < 2 || searchPrograms.has(a.Program()) {
		return
	}
	a.settings()
	if a.trust == always {
		a.accounts()
		a.loneTokens()
	}
}

// settings reads a label that is an argument of its own: config set password X.
func (a arguments) settings() {
	sets, stores := false, false
	for i := range a.Args {
		w := &a.Args[i]
		if sets && stores && !isOption(w.Text) {
			a.storedPair(w, 0)
		}
		if strings.HasPrefix(w.Text, "pass:") {
			a.mask(w, 0, password)
		}
		sets = sets || setWords.hasFold(w.Text) || strings.HasPrefix(w.Text, "set-")
		stores = stores || storeWords.hasFold(w.Text) || w.Text == "secrets:set"
		if i > 0 && i+1 < len(a.Args) && !a.listsNames(i) {
			if l := a.settingLabel(i, sets, stores); l.level > never {
				a.mask(&a.Args[i+1], 0, l.atMost(a.trust))
			}
		}
	}
}

// listsNames reports whether Args[i] and the next are both names: npm install jwt base64js.
func (a arguments) listsNames(i int) bool {
	word, next, program := a.Args[i].Text, a.Args[i+1].Text, a.Program()
	isCommit := program == "git" && isHex(next)
	if !lower.all(word) || word == "password" || isRandom(next) && !isCommit {
		return false
	}
	return slices.ContainsFunc(a.Args[1:min(i, 4)], func(w cmdline.Word) bool {
		return listWords.has(w.Text) || w.Text == "add" && words("cargo yarn pnpm bun uv poetry apk git").has(program) ||
			w.Text == "create" && program == "kubectl"
	})
}

// settingLabel returns what Args[i] says about the argument after it.
func (a arguments) settingLabel(i int, sets, stores bool) label {
	word, next := a.Args[i].Text, a.Args[i+1].Text
	if isOption(word) || isOption(next) || isPair(next) || strings.ContainsAny(word, "= $") || isFile(word) && !sets ||
		strings.HasSuffix(word, ".git") || strings.HasPrefix(word, "../") {
		return label{}
	}
	name := word[skipBack(word, len(word), nameByte):]
	l := classify(name)
	switch {
	case l.level == never && sets && stores && (upper | digit | underscore).all(name): // secrets set NAME VALUE
		return secret.atMost(unlessName)
	case l.level == never:
		return l
	case storeWords.has(name), l.level == ifRandom && !sets, // a name comes next
		words("changepassword set-credentials").has(name), i > 1 && words("unset status").has(a.Args[i-1].Text):
		if !isRandomMixed(next) {
			return label{}
		}
		return l
	case strings.HasPrefix(name, "secret-") && hasUUIDLayout(next): // a subcommand, and a secret's UUID
		return label{}
	case !sets:
		return l.atMost(ifUnusual)
	}
	afterSet := words("set setx setenv config").has(a.Args[i-1].Text) || words("set setx setenv").has(a.Program())
	maybeVerb := lower.count(name) > 0 && letter.all(name) && (l.kind != "password" || isProse(next))
	if !afterSet || maybeVerb || classify(next).level > never {
		return l.atMost(unlessName)
	}
	return l
}

// storedPair reads name=value in a command that stores secrets.
func (a arguments) storedPair(w *cmdline.Word, from int) {
	if name, _, found := strings.Cut(w.Text[from:], "="); found && nameByte.all(name) && !describes(name) {
		a.mask(w, from+len(name)+1, secret.atMost(unlessName))
	}
}

// accounts reads "login USER PASSWORD" and "user add USER:PASSWORD".
func (a arguments) accounts() {
	for i := 1; i+1 < len(a.Args); i++ {
		verb, user := a.Args[i].Text, &a.Args[i+1]
		addsUser := a.Args[i-1].Text == "user" && words("add create passwd").has(verb)
		if !addsUser && !accountWords.hasFold(verb) || isOption(user.Text) {
			continue
		}
		if a.maskAfter(user, 0, ":", password.atMost(ifUnusual)) || i+2 == len(a.Args) {
			continue
		}
		l := password.atMost(unlessName)
		if verb == "auth" { // usually followed by subcommands
			l.level = ifUnusual
		}
		if next := &a.Args[i+2]; !isOption(next.Text) && !strings.ContainsAny(next.Text, ":=") {
			a.mask(next, 0, l)
		}
	}
}

// loneTokens masks a random argument of a command that is about secrets.
func (a arguments) loneTokens() {
	script := a.Args[0].Text
	about := strings.ContainsAny(script, "./") && mentionsSecret(script)
	for i := 1; i < len(a.Args); i++ {
		text, previous := a.Args[i].Text, a.Args[i-1].Text
		if about && isLoneToken(text) && !describes(previous) &&
			!words("peer -starting -next -page -continuation -public recipient ssh-").within(previous) {
			a.mask(&a.Args[i], 0, secret)
		}
		about = about || text == "register" || mentionsSecret(text)
	}
}
