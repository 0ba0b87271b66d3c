package scrub

import (
	"slices"
	"strings"

	"nacre/internal/cmdline"
)

// arguments finds the secrets that their place in a command gives away.
type arguments struct {
	*finder
	*cmdline.Command
	// trust is lower for a line of output, which may only talk about a command.
	trust level
}

func (a arguments) find() {
	if len(a.Words) == 0 {
		a.input()
		return
	}
	var seen []*program
	for i := range a.Words {
		text := a.Words[i].Text
		for _, p := range programs()[cmdline.ProgramName(text[strings.IndexByte(text, '=')+1:])] { // alias db=mysql
			if len(seen) < 16 && (!slices.Contains(seen, p) || len(seen) < 4) {
				seen = append(seen, p)
				a.known(p, a.Words[i+1:])
			}
		}
	}
	a.options()
	a.settings()
	a.operands()
	a.input()
}

// mask masks w.Text[from:] if l accepts it.
func (a arguments) mask(w *cmdline.Word, from int, l label) bool {
	text := w.Text[from:]
	if a.trust < always {
		text = strings.TrimRight(text, ",]")
		if isProse(text) || isSentence(text) || (upper | underscore | dash).all(text) || classify(text).level > ifRandom && !isUnusual(text) {
			return false // "--password PASSWORD" in a help text
		}
	}
	if rest, ok := strings.CutPrefix(text, "pass:"); ok { // OpenSSL's way
		from, text, l = from+len("pass:"), rest, password
	}
	if !l.accepts(text) {
		return false
	}
	n := len(a.spans)
	a.add(w.Text, from, from+len(text), l.kind)
	a.locate(n, w)
	return true
}

// maskAfter masks what follows sep in w.Text[from:], as in user:password.
func (a arguments) maskAfter(w *cmdline.Word, from int, sep string, l label) bool {
	text := withoutColonsInMasks(w.Text[from:])
	user, pass, found := strings.Cut(text, sep)
	if !found || strings.HasPrefix(pass, "//") || strings.Count(user, "{") > strings.Count(user, "}") {
		return false
	}
	if len(pass) < 2 || words("api_token x-oauth-basic").has(pass) { // the key is given as the user
		if isRandom(user) && token.accepts(user) {
			n := len(a.spans)
			a.add(w.Text, from, from+len(user), token.kind)
			a.locate(n, w)
		}
		return true
	}
	a.mask(w, from+len(user)+len(sep), l)
	return true
}

// has reports whether any word from the program on is in list.
func (a arguments) has(list words) bool { return a.some(list.hasFold) }

func (a arguments) some(match func(word string) bool) bool {
	for i := range a.Args {
		if match(a.Args[i].Text) {
			return true
		}
	}
	return false
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' && !isRandom(word) }

var (
	userOptions = &set{list: "-u -l --user --username --login --email -user -username /u /user"}
	loginWords  = &set{list: "login logon signin sign-in auth authenticate register connect"}
	// Programs whose -p, -P and -w never take a password, even beside a user.
	noPasswordOption = &set{list: `ssh scp sftp sshfs mosh psql pg_dump pg_dumpall pg_restore pg_basebackup pgbench pgcli createdb dropdb mysql
		mysqldump mysqladmin mariadb mkdir cp rsync tar git ps pgrep pkill lsof top htop journalctl systemctl systemd-run find grep rg sed
		diff patch make cargo go pip npm sort nc ncat netstat ss nmap tcpdump strace ls install xargs perl docker-compose`}
	// Words of a command that stores a secret.
	storeWords = &set{list: "secret secrets securestring keyvault vault secretsmanager put-secret-value --secret --secure --sensitive --masked"}
)

// options reads options by their names, for any program.
func (a arguments) options() {
	if !slices.ContainsFunc(a.Words, func(w cmdline.Word) bool { return oneOf(at(w.Text, 0), "-/") }) {
		return
	}
	program := a.Program()
	login := a.some(loginWords.hasFold)
	paired := login || a.some(userOptions.hasFold) && !noPasswordOption.has(program) && !a.has("run exec compose")
	stores := a.some(storeWords.hasFold) || slices.ContainsFunc(a.Args[min(1, len(a.Args)):], func(w cmdline.Word) bool {
		return !isOption(w.Text) && !strings.Contains(w.Text, "=") && classify(w.Text).level == always
	})
	helpText := a.trust < always && isOption(a.Words[0].Text)
	for i := range a.Words {
		name, w, from := a.Words[i].Text, &a.Words[i], 0
		if !isOption(name) && !(at(name, 0) == '/' && skip(name, 1, letter) < 12) {
			continue
		}
		if end := skip(name, 1, nameByte); oneOf(at(name, end), "=:") {
			name, from = name[:end], end+1
		} else if end == len(name) && i+1 < len(a.Words) && !isOption(a.Words[i+1].Text) {
			w = &a.Words[i+1]
		} else {
			continue
		}
		text := w.Text[from:]
		l := classify(strings.ToLower(name))
		switch short := len(name) == 2; {
		case name[0] == '/' && from == 0 && !short:
			continue
		case short && paired && oneOf(name[1], "pPw"):
			l = password.atMost(unlessName)
			if login && name == "-p" && !digit.all(text) && !strings.Contains(text, ":") && a.some(userOptions.hasFold) {
				l = password
			}
		case name == "-k" && !words("gpg gpg2 pytest sort").has(program) && (isUnusual(text) && !a.has("pytest") || isRandom(text) && !isName(text)):
			l = label{ifUnusual, "key"}
		case name == "-p" && !noPasswordOption.has(program) && upper.count(text) > 0 && lower.count(text) > 0 && !strings.ContainsAny(text, ":="):
			l = password.atMost(ifUnusual)
		case short && oneOf(name[1], "ptasSKPT") && len(text) >= 20 && isRandomMixed(text) && !strings.Contains(text, ":"):
			l = secret
		case userOptions.has(name) && name != "-l", name == "-U", l.kind == "credential", words("--basic --digest --proxy-user").has(name):
			pair := password.atMost(unlessName)
			if l.kind == "credential" && !strings.Contains(text, " ") {
				pair = password
			}
			if a.maskAfter(w, from, ":", pair) {
				continue
			}
		case stores && words("--value --body --secret-value --plaintext --string-value --data-value -value").hasFold(name) && at(text, 0) != '{':
			l = secret
		case stores && name == "--from-literal":
			a.storedPair(w, from)
		case name == "--password" && from == 0 && noPasswordOption.has(program) && program[0] == 'p', l.kind == "code", name == "--client-token":
			continue // it asks for the password
		case l.kind == "cookie" && strings.Contains(text, "="):
			a.cookieList(w, from)
			continue
		case l.kind == "key" && l.level == ifRandom && !isHex(text):
			l.level = ifUnusual
		}
		if helpText {
			l = l.atMost(ifUnusual)
		}
		if from > 0 && strings.ContainsAny(text, ",&;") && strings.Contains(text, "=") || at(text, 0) == '{' {
			continue // a list of pairs
		}
		a.mask(w, from, l)
	}
}

func (a arguments) cookieList(w *cmdline.Word, from int) {
	n := len(a.spans)
	(&pair{finder: a.finder, line: w.Text}).cookies(from)
	a.locate(n, w)
}

// storedPair reads name=value in a command that stores secrets.
func (a arguments) storedPair(w *cmdline.Word, from int) {
	if name, _, found := strings.Cut(w.Text[from:], "="); found && nameByte.all(name) && !describes(name) {
		a.mask(w, from+len(name)+1, secret.atMost(unlessName))
	}
}

var (
	setWords = &set{list: `set setx setenv config configure modify add put write connect create update edit hotspot set-env config:set
		set-secret defaults`}
	searchPrograms = &set{list: "grep egrep fgrep rg ag ack find fd locate man which ls cat cd vim vi nano less unset printenv mv cp rm touch mkdir"}
)

// operands reads the bare arguments of a command that is about credentials.
func (a arguments) operands() {
	if len(a.Args) < 2 || a.trust < always || searchPrograms.has(a.Program()) {
		return
	}
	about, login := false, -3
	for i := range a.Args {
		w := &a.Args[i]
		if about && !isOption(w.Text) {
			previous := a.Args[i-1].Text
			isID := describes(previous) || words("peer -starting -next -page -continuation -public recipient ssh-").within(previous) ||
				!oneOf(at(previous, 0), "-") && describes(w.Text[:skip(w.Text, 0, letter)])
			switch {
			case len(w.Text) >= 20 && (base64Byte | tokenByte).all(w.Text) && isRandomMixed(w.Text) && !isID && !strings.Contains(strings.TrimRight(w.Text, "="), "="):
				a.mask(w, 0, secret)
			case i == login+2 && !isOption(previous) && !strings.ContainsAny(w.Text, ":="): // login USER PASSWORD
				a.mask(w, 0, password.atMost(unlessName))
			case a.Program() != "docker" && !isAddress(w.Text) && !isOption(previous) && nameByte.all(w.Text[:max(strings.IndexByte(w.Text, ':'), 0)]) && login >= 0:
				a.maskAfter(w, 0, ":", password.atMost(ifUnusual))
			}
		}
		if words("login signin auth authenticate adduser add-user create-user").hasFold(w.Text) && i > 0 {
			login = i
		}
		about = about || login >= 0 || w.Text == "register" || hasStem(w.Text)
	}
}

// settings reads a label that is an argument of its own: config set password X.
func (a arguments) settings() {
	if len(a.Args) < 3 || searchPrograms.has(a.Program()) {
		return
	}
	setting, stores := false, false
	for i := range a.Args {
		w := &a.Args[i]
		if stores && setting && !isOption(w.Text) {
			a.storedPair(w, 0)
		}
		if strings.HasPrefix(w.Text, "pass:") {
			a.mask(w, 0, password)
		}
		setting = setting || setWords.hasFold(w.Text)
		stores = stores || storeWords.hasFold(w.Text) || w.Text == "secrets:set"
		if i == 0 || i+1 == len(a.Args) || isOption(w.Text) || isOption(a.Args[i+1].Text) || isFile(w.Text) && !setting {
			continue
		}
		name := w.Text[skipBack(w.Text, len(w.Text), nameByte):]
		l, next := classify(name), &a.Args[i+1]
		switch {
		case l.level == never, strings.ContainsAny(w.Text, "= $"), strings.Contains(strings.TrimRight(next.Text, "="), "="):
			continue
		case storeWords.has(name), l.level == ifRandom && !setting: // the next word is a name
			if !isRandomMixed(next.Text) {
				continue
			}
		case !setting:
			l = l.atMost(ifUnusual)
		case lower.count(name) > 0 && letter.all(name) && (l.kind != "password" || isProse(next.Text)) || classify(next.Text).level > never:
			l = l.atMost(unlessName)
		case !words("set setx setenv config").has(a.Args[i-1].Text) && !words("set setx setenv").has(a.Program()):
			l = l.atMost(unlessName)
		}
		a.mask(next, 0, l.atMost(a.trust))
	}
}
