package scrub

import "strings"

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
