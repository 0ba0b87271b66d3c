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
