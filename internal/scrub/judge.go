package scrub

import "strings"

// cover masks text[start:end] if l accepts it, and reports whether it did.
// Of credentials such as user:password, the user stays.
func (f *finder) cover(text string, start, end int, l label) bool {
	value := text[start:end]
	user := skip(value, 0, lower|digit|underscore|dash|dot)
	if l.kind == "credential" && l.level >= ifUnusual && user > 1 && oneOf(at(value, user), ":/") &&
		!isAddress(value) && !isReference(value) && !isRandom(value[:user]) && (user >= 4 || !isLoneToken(value)) {
		start, l = start+user+1, password.atMost(unlessName)
	}
	if !l.accepts(text[start:end]) {
		return false
	}
	f.add(text, start, end, l.kind)
	return true
}

// accepts reports whether value is a secret, given its label.
func (l label) accepts(value string) bool {
	if l.level == never {
		return false
	}
	if rest := withoutMasks(value); rest != value {
		return isRandom(rest)
	}
	if isPlaceholder(value) || isReference(value) || isPath(value) || isFile(value) || isPublic(value) || isTimestamp(value) && len(value) > 10 {
		return false
	}
	if isAddress(value) && (l.level < always || strings.Contains(value, "://")) {
		return false
	}
	if digit.all(value) {
		shortest := 8
		if l.kind == "pin" || l.level == always && l.kind == "password" {
			shortest = 4
		} else if l.kind == "password" || l.kind == "secret" || l.level == always {
			shortest = 6
		}
		return l.level >= unlessName && (l.kind != "key" || l.level == always) && len(value) >= shortest
	}
	switch {
	case l.kind == "session" && isUUID(value[max(len(value)-36, 0):]), l.kind == "session_key" && (isHex(value) || strings.Contains(value, ":")):
		return false // these name a session far more often than they open one
	case l.kind == "key" && l.level < always && isHex(value) && lower.count(value) == 0 && (len(value) == 16 || len(value) == 40):
		return false // the id or fingerprint of an OpenPGP key
	case words("PASSWORD PASS SECRET TOKEN KEY").has(value), l.kind == "key" && words("password token").has(value):
		return false
	case l.kind == "token" && len(value) < 6 && letter.all(value): // a word of a text, or a coin
		return false
	case hasPrefixFold(value, "x-") && isName(value) && mentionsSecret(value): // the header that carries it
		return false
	case l.level == always:
		return true
	case l.level == ifRandom:
		return isRandom(value) && !isName(value) && !strings.ContainsAny(value, ",()") && (base64Byte.all(value) || !isKeyPath(value))
	}
	return isUnusual(value) || l.level == unlessName && isPlainPassword(value)
}

// isKeyPath reports whether a key names something, as "users/42" and "linux-deps-42" do.
func isKeyPath(value string) bool {
	head := skip(value, skip(value, 0, upper), lower|dash|underscore)
	lastDash := strings.LastIndexByte(value[:head], '-')
	return head >= 3 && oneOf(at(value, head), "/:") || lastDash >= 4 && oddness(value[:lastDash]) < 30
}

// isPlainPassword reports whether s is a long word or a few words, and not prose.
func isPlainPassword(s string) bool {
	if n := strings.Count(s, " "); n > 0 {
		isWallet := (n == 11 || n == 23) && lower.has(s[0]) // 12 or 24 words, some of them common
		return n >= 2 && letter.has(s[0]) && (lower | blank).all(s[1:]) && !strings.Contains(s, "  ") && (isWallet || !isSentence(s))
	}
	return len(s) >= 10 && lower.all(s) && !isProse(s) && classify(s).level == never
}

var placeholders = &set{list: `true false yes no on off none null nil undefined empty unset required optional hidden redacted masked
	sensitive filtered removed omitted enabled disabled auto default string str text int integer number bool boolean any object bytes
	todo tbd n/a stdin prompt ask env file include omit same-origin read write clear bearer basic value val`}

// captions are "password" in the files that translate a program.
var captions = &set{list: "passwort kennwort contraseña senha wachtwoord hasło lösenord пароль 密码 密碼 パスワード 비밀번호"}

// isPlaceholder reports whether s stands in for a secret: <token>, YOUR_KEY, ****.
func isPlaceholder(s string) bool {
	if alnum.count(s) == 0 || len(s) < 3 || placeholders.hasFold(s) || strings.Trim(s, "xX*.-_ ") == "" {
		return true
	}
	if oneOf(s[0], "<[({") {
		inner := strings.TrimRight(s[1:], "])}")
		if strings.HasSuffix(s, ">") || !isUnusual(inner) || mentionsSecret(inner) {
			return true
		}
	}
	if strings.Count(s, ".") == 2 && strings.Trim(s, "0123456789.^~v") == "" || words(`.* .+ .{ [^ \( (. \S \w`).has(s[:2]) {
		return true // a version or a pattern
	}
	if len(s) < 14 && strings.HasPrefix(strings.TrimPrefix(s, "-"), "0x") || len(s) == 7 && s[0] == '#' && isHex(s[1:]) {
		return true // a constant or a colour
	}
	if len(s) > 64 {
		return false
	}
	folded := strings.ToLower(s)
	if words("xxxxx **** ... … •••").within(folded) {
		return true
	}
	joined := digit.count(s) == 0 && !letter.all(s) && oddness(s) < 35
	return joined && (words("your redacted placeholder replace insert").within(folded) || strings.HasSuffix(folded, "here"))
}

// isReference reports whether s fetches a secret and does not hold one.
func isReference(s string) bool {
	switch {
	case strings.HasPrefix(s, "${") && strings.Contains(s, "}"), words("$( ${ {{ #{ <%").within(s[:2]), s[0] == '`':
		return true
	case s[0] == '$' && digit.has(s[1]):
		return len(s) < 4
	case s[0] == '$' && (letter | underscore).has(s[1]):
		name := s[1:skip(s, 1, alnum|underscore)]
		if lower.count(name) > 0 && digit.count(name) > 0 && isUnusual(s[1:]) && !mentionsSecret(name) && !words("pass pw").within(name) {
			return false // "$ecret99"
		}
		return lower.count(name) == 0 && len(name) < 12 || oddness(name) < 45 || len(name) < 6
	case s[0] == '%':
		return s[len(s)-1] == '%' || len(s) < 6 || s[1] == '('
	case s[0] == '@':
		return isPath(s[1:]) || isName(s[1:]) || lower.all(s[1:])
	case s[0] == '\\' && s[1] == '$':
		return len(s) < 4 || isReference(s[1:])
	}
	if i := strings.IndexByte(s, '$'); i > 0 && !isUnusual(s[:i]) {
		rest := s[i+1:]
		if at(rest, 0) == '{' || at(rest, 0) == '(' || !alnum.has(s[i-1]) && len(rest) > 2 && (upper|underscore).all(rest) {
			return true
		}
	}
	scheme, _, found := strings.Cut(s, ":")
	return found && words("env file fd arn urn op vault ssm keyring secretref ref secret projects pkcs11").hasFold(scheme) ||
		words("id type source src env").has(s[:max(strings.IndexByte(s, '='), 0)])
}

// isPublic reports whether s is a digest or a public key by its own account.
func isPublic(s string) bool {
	if strings.HasSuffix(s, "aws4_request") {
		return true // the scope of a signature; the key id in it has a rule of its own
	}
	if len(s) == 42 && s[:2] == "0x" || len(s) == 46 && s[:2] == "Qm" || len(s) == 34 && s[:2] == "AC" && isHex(s) {
		return true // an Ethereum or IPFS address, or a Twilio account
	}
	for _, prefix := range []string{"sha256:", "sha256-", "sha512-", "ssh-", "ecdsa-", "age1", "pk_", "AAAAB3Nza", "AAAAC3Nza", "-----"} {
		if hasPrefixFold(s, prefix) {
			return true
		}
	}
	return false
}

// isCode reports whether an unquoted value is an expression of a program.
func isCode(s string) bool {
	if words(`(" (' [" ['`).within(s) {
		return true
	}
	s = strings.TrimLeft(s, "&*!")
	head := s[:skip(s, 0, alnum|underscore|dot)]
	switch rest := s[len(head):]; {
	case head == "" || digit.has(head[0]) || isRandomMixed(s) && oddness(s) >= 50:
		return false
	case technicalWords.has(s), s == "Uint8Array":
		return true
	case rest != "":
		opens := oneOf(rest[0], "([{<") || strings.HasPrefix(rest, "::") || strings.HasPrefix(rest, "->") || strings.HasPrefix(rest, "?.")
		return opens && (len(head) != 6 || oddness(head) < 30 || !alnum.has(s[len(s)-1])) && (len(head) < 6 || oddness(head) < 60)
	case oddness(s) >= 45 && len(s) >= 12:
		return false
	case strings.Contains(s, "."):
		return !digit.has(s[len(s)-1]) || !isUnusual(s)
	}
	return digit.count(s) == 0 && (!lower.all(s) || classify(s).level > never)
}
