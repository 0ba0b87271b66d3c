package scrub

import "strings"

// followers holds, for each letter, those that commonly follow it in English
// and in identifiers.
var followers = [26]string{
	"bcdfgiklmnprstuvwxy", "aeijlorsuy", "acehiklorstuy", "abdeilorsuy", "abcdefglmnpqrstvwxy", "aefilortuy",
	"aeghilnorsu", "aeiortu", "abcdefglmnoprstvxz", "aeosu", "aeisu", "adeilostuy", "abdeilmopsu", "acdefgiknostuvy",
	"abcdfgiklmnoprstuvw", "adehiloprstuy", "lu", "acdegikmnoprstuvy", "acehiklopqstuwy", "acehilmoprstuy",
	"abcdefgilmnprst", "aeio", "aehinor", "eipt", "nps", "aeio",
}

// oddness returns the percentage of neighbouring letters and digits that words
// seldom put side by side. Identifiers score about 20, random text about 75.
func oddness(s string) int {
	odd, pairs := 0, 0
	for i := 1; i < len(s); i++ {
		a, b := classes[s[i-1]], classes[s[i]]
		if a&alnum == 0 || b&alnum == 0 || a|b == digit {
			continue
		}
		pairs++
		if (a|b)&digit != 0 || a == lower && b == upper || !oneOf(s[i]|0x20, followers[s[i-1]|0x20-'a']) {
			odd++
		}
	}
	return 100 * odd / max(pairs, 1)
}

// isWordy reports whether a run is only words and short numbers, as most long names are.
func isWordy(run string) bool {
	digits := digit.count(run)
	if digits >= 12 && len(run) >= 24 || len(run) >= 20 && (upper|digit).all(run) {
		return false
	}
	score := oddness(run)
	return score < 20 || score < 30 && digits == 0
}

// isRandom reports whether s looks like a generated token.
func isRandom(s string) bool {
	return len(s) >= minToken && visible.all(s) && 3*alnum.count(s) > 2*len(s) && (oddness(s) >= 45 || isHex(s))
}

// isRandomMixed leaves out hashes, UUIDs and most ids, which have one case.
func isRandomMixed(s string) bool {
	return lower.count(s) > 1 && upper.count(s) > 1 && !isHex(s) && isRandom(s) && !isFile(s)
}

// isLoneToken reports whether s is a generated token and nothing else.
func isLoneToken(s string) bool {
	return len(s) >= 20 && (base64Byte | tokenByte).all(s) && isRandomMixed(s) && !isPair(s) && !isPath(s)
}

// isPair reports whether s has an "=" that is not the padding of base64.
func isPair(s string) bool { return strings.Contains(unpadded(s), "=") }

// pairName returns what comes before such an "=", or "".
func pairName(s string) string { return s[:max(strings.IndexByte(unpadded(s), '='), 0)] }

func unpadded(s string) string { return strings.TrimRight(s, "=") }

// isHex also accepts the dashes of a UUID.
func isHex(s string) bool {
	return strings.TrimLeft(strings.TrimPrefix(s, "0x"), "0123456789abcdefABCDEF-") == "" && letter.count(s) > 0
}

func isUUID(s string) bool { return hasUUIDLayout(s) && isHex(s) }

func hasUUIDLayout(s string) bool { return len(s) == 36 && strings.Count(s, "-") == 4 }

// isTimestamp reports whether s starts like 2024-03-01T10:00.
func isTimestamp(s string) bool {
	return at(s, 4) == '-' && at(s, 7) == '-' && (digit | dash).all(s[:min(len(s), 10)]) && strings.Trim(s, "0123456789-:.+TZ ") == ""
}

// isUnusual reports whether s looks like a password, and not like a word, a
// name, a number or a file: "hunter2" does, "web-2" and "v1.2" do not.
func isUnusual(s string) bool {
	if len(s) < 6 || !visible.all(s) || isPath(s) || isFile(s) || isAddress(s) {
		return false
	}
	symbols := strings.ContainsAny(s[1:len(s)-1], "!#&;?^@") && !strings.ContainsAny(s, `=/"'`)
	if isRandom(s) || len(s) >= 12 && (symbols && (upper|digit).count(s) > 1 || upper.count(s) > 1 && oddness(s) >= 40) {
		return true
	}
	if letter.count(s) < 4 || isName(s) || strings.ContainsAny(s, `/\:,=|[]{}()<>"'`) || technicalWords.hasFold(s) {
		return false
	}
	return digit.count(s) > 0 || strings.ContainsAny(s[1:len(s)-1], "!@#$%^&*+")
}

var technicalWords = &set{list: `base32 base58 base64 base64url sha224 sha256 sha384 sha512 sha256sum ed25519 curve25519 x25519 rsa2048
	rsa4096 aes128 aes256 argon2 argon2id pbkdf2 pkcs11 pkcs12 oauth1 oauth2 uint8 int16 int32 int64 uint16 uint32 uint64 float32 float64 python2 python3
	sqlite3 md5sum chacha20 secp256k1 secp256r1 prime256v1 utf8mb4 latin1 mschapv2 1password auth0 office365 win32 win64 b64enc b64dec b64encode b64decode`}

// isName reports whether s is words joined by punctuation, as in "orders-db-2".
func isName(s string) bool {
	if !(nameByte | slash).all(s) || alnum.all(s) {
		return false
	}
	if lower.count(s) == 0 || upper.count(s) == 0 {
		longest := 0
		runs(s, alnum, func(start, end int) { longest = max(longest, end-start) })
		return !isHex(s) && longest < 12 || oddness(s) < 35
	}
	return digit.count(s) == 0 && oddness(s) < 35
}

func isPath(s string) bool {
	rooted := oneOf(at(s, 0), `/~\`) || strings.HasPrefix(s, "./") || strings.HasPrefix(s, "../") ||
		strings.HasPrefix(s, `.\`) || at(s, 1) == ':' && oneOf(at(s, 2), `\/`)
	if s != "" && s[0] == '~' {
		return strings.Contains(s, "/")
	}
	return rooted && (!base64Byte.all(s) || !isRandom(s))
}

var extensions = &set{list: `txt json yaml yml toml ini cfg conf config env properties xml csv tsv md log pem key crt cer csr der pub c h o
	p8 p12 pfx jks keystore gpg asc age enc kdbx db sqlite sql bak old tmp zip tar gz tgz xz bz2 rar pdf png jpg jpeg svg html css
	js mjs jsx ts tsx py rb go rs java kt php sh ps1 cpp tf tfvars lock jar exe dll bin dat img iso lst list wav mp3 mp4 whl map`}

func isFile(s string) bool {
	last := strings.LastIndexByte(s, '.')
	return last >= 0 && extensions.has(s[last+1:])
}

// isAddress reports whether s is a URL or a mail address.
func isAddress(s string) bool {
	if strings.HasPrefix(s[skip(s, 0, alnum|plus|dash):], "://") {
		return true
	}
	_, host, _ := strings.Cut(s, "@")
	last := strings.LastIndexByte(host, '.')
	return last > 0 && (lower | digit | dot | dash).all(host) && lower.all(host[last+1:])
}
