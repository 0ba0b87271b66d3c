package scrub

import (
	"slices"
	"strings"

	"nacre/internal/cmdline"
)

var (
	userOptions  = &set{list: "-u -l --user --username --login --email -user -username /u /user"}
	valueOptions = &set{list: "--value --body --secret-value --plaintext --string-value --data-value -value /d"}
	loginWords   = &set{list: "login logon signin sign-in auth authenticate register connect"}
	// Words of a command that stores a secret.
	storeWords = &set{list: "secret secrets securestring keyvault vault secretsmanager put-secret-value --secret --secure --sensitive --masked"}
	// PostgreSQL's clients only ever ask for the password.
	postgresPrograms = &set{list: "psql pg_dump pg_dumpall pg_restore pg_basebackup pgbench pgcli createdb dropdb createuser"}
	// Other programs whose -p, -P and -w take no password, even beside a user.
	noPasswordOption = &set{list: `ssh scp sftp sshfs mosh mysql mysqldump mysqladmin mariadb mkdir cp rsync tar git ps pgrep pkill
		lsof top htop journalctl systemctl systemd-run find grep rg sed diff patch make cargo go pip npm sort nc ncat netstat ss nmap
		tcpdump strace ls install xargs perl docker-compose mvn mvnw gradle gradlew`}
)

// An option is a name and its value, which is word.Text[from:].
type option struct {
	name string
	word *cmdline.Word
	from int
}

func (o option) value() string { return o.word.Text[o.from:] }

func optionAt(all []cmdline.Word, i int) (o option, ok bool) {
	text := all[i].Text
	end := skip(text, 1, nameByte)
	switch {
	case !isOption(text) && !isWindowsOption(text):
	case oneOf(at(text, end), "=:"):
		return option{text[:end], &all[i], end + 1}, true
	case end == len(text) && (text[0] == '-' || end == 2) && i+1 < len(all) && !isOption(all[i+1].Text):
		return option{text, &all[i+1], 0}, true
	}
	return option{}, false
}

// A purpose is what a whole command says about its options.
type purpose struct {
	postgres    bool
	knownP      bool // -p is known not to be a password
	login       bool // it logs a user in
	paired      bool // it names a user or logs in, so a password is likely
	selects     bool // a key picks something out
	stores      bool // it stores a secret
	namesSecret bool // --secret takes the name of one
}

func (a arguments) purpose() (p purpose) {
	program := a.Program()
	login := slices.ContainsFunc(a.Args[:min(len(a.Args), 4)], func(w cmdline.Word) bool { return loginWords.hasFold(w.Text) })
	user := a.some(func(word string) bool { return userOptions.hasFold(word[:skip(word, 0, ^equals)]) })
	p.postgres = postgresPrograms.has(program)
	p.knownP = p.postgres || noPasswordOption.has(program)
	p.login = login && user
	p.paired = !p.knownP && (login || user && !a.has("run exec compose"))
	p.namesSecret = program == "gcloud" && a.has("secrets") || words("docker podman").has(program) && a.has("build service")
	p.selects = a.has("gpg gpg2 pytest sort --bucket")
	p.stores = a.some(storeWords.hasFold) || slices.ContainsFunc(a.Args[min(1, len(a.Args)):], func(w cmdline.Word) bool {
		return !isOption(w.Text) && !strings.Contains(w.Text, "=") && classify(w.Text).level == always
	})
	return p
}

// options reads options by their names, for any program.
func (a arguments) options() {
	var p *purpose
	for i := range a.Words {
		o, ok := optionAt(a.Words, i)
		if !ok {
			continue
		}
		if p == nil {
			p = new(a.purpose())
		}
		l, value := p.label(o), o.value()
		if a.trust < always && isOption(a.Words[0].Text) { // a help text
			l = l.atMost(ifUnusual)
		}
		isList := strings.ContainsAny(value, ",&;") && isPair(value) && (o.from > 0 || l.level < always)
		switch {
		case a.userAndPassword(o, l):
		case p.stores && o.name == "--from-literal":
			a.storedPair(o.word, o.from)
		case l.kind == "cookie" && isPair(value):
			a.cookieList(o.word, o.from)
		case !isList && at(value, 0) != '{': // lists and JSON have labels of their own
			a.mask(o.word, o.from, l)
		}
	}
}

func (p *purpose) label(o option) label {
	if len(o.name) == 2 && o.name != "/d" {
		return p.shortLabel(o.name[1], o.value())
	}
	switch l := classify(strings.ToLower(o.name)); {
	case o.name == "--secret" && p.namesSecret:
		return l.atMost(ifRandom)
	case p.stores && valueOptions.hasFold(o.name):
		return secret
	case o.name == "--password" && p.postgres, o.name == "--key" && p.selects, o.name == "--client-token", l.kind == "code":
		return label{}
	case l == label{ifRandom, "key"} && !isHex(o.value()) && !isKeyPath(o.value()):
		return label{ifUnusual, "key"}
	default:
		return l
	}
}

func (p *purpose) shortLabel(name byte, value string) label {
	isSetting := strings.Contains(value, ":") || isPair(value)
	switch {
	case name == 'p' && p.paired && p.login && !isSetting && !digit.all(value):
		return password
	case oneOf(name, "pPwW") && p.paired:
		return password.atMost(unlessName)
	case name == 'k' && !p.selects:
		return label{ifUnusual, "key"}
	case isSetting:
	case name == 'p' && !p.knownP && len(value) >= 8 && upper.count(value) > 0 && lower.count(value) > 0:
		return password.atMost(ifUnusual)
	case oneOf(name, "ptasSKPT") && isLoneToken(value):
		return secret
	}
	return label{}
}

// userAndPassword reads -u user:password, and reports whether o had that form.
func (a arguments) userAndPassword(o option, l label) bool {
	switch {
	case l.kind == "credential" && !strings.Contains(o.value(), " "):
		return a.maskAfter(o.word, o.from, ":", password)
	case o.name != "-l" && userOptions.hasFold(o.name), words("--basic --digest --proxy-user").has(o.name):
		return a.maskAfter(o.word, o.from, ":", password.atMost(unlessName))
	}
	return false
}

func (a arguments) cookieList(w *cmdline.Word, from int) {
	n := len(a.spans)
	(&pair{finder: a.finder, line: w.Text}).cookies(from)
	a.locate(n, w)
}
