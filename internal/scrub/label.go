package scrub

import (
	"slices"
	"strings"
)

// A level says how much like a secret a value must look to be masked.
type level uint8

const (
	never      level = iota
	ifRandom         // a generated token
	ifUnusual        // that, or something like "hunter2"
	unlessName       // that, or a long word that is not prose
	always           // anything but a placeholder, a reference or a path
)

// A label is what a name, such as DB_PASSWORD or apiKey, says about its value.
type label struct {
	level level
	kind  string
}

var (
	password = label{always, "password"}
	secret   = label{always, "secret"}
	token    = label{always, "token"}
)

func (l label) atMost(limit level) label { return label{min(l.level, limit), l.kind} }

func (l label) raised() label { return label{max(l.level, unlessName), l.kind} }

var (
	// Endings that leave a label's meaning alone: DB_PASSWORD_PROD, client-key-data.
	neutralWords = &set{list: `value val b base hex raw plain plaintext text string str data old new prod production staging dev test live
		confirm confirmation again repeat v encoded content contents`}
	// Endings that make a name describe a secret and not hold it: TOKEN_URL, secretName.
	describingWords = &set{list: `id ids name names file files filename path dir directory url uri endpoint host port user username email type
		kind ttl length len size count limit expiry expires expiration at in age timeout lifetime duration ref arn version stdin fd env
		var command cmd helper provider method mode policy prompt field header prefix suffix algorithm alg format enabled required
		store ring server fingerprint thumbprint digest checksum sha etag commit sock socket location source label hint alias
		address contract usage pair chain domain issuer audience scope scopes accessor serial handle cert certificate pub public uid uuid guid
		strategy realm encoder encoding hasher status policies region namespace`}
	// Beginnings that turn any label into a switch or something public: --no-password, next_token.
	harmlessQualifiers = &set{list: `no ask with without use using show hide skip prompt generate print has is need needs require allow enable
		disable max min num next prev previous page pagination continuation starting sync resume cursor idempotency existing public pub
		publishable unexpected invalid illegal bad unknown cancellation cancel eos bos pad unk sep cls stop change forgot reset check lock`}
	// Beginnings that make a key a secret, whatever its value looks like.
	secretKeyQualifiers = &set{list: `api secret private priv access auth master encryption encrypt decryption crypt enc license licence app
		application account shared preshared admin subscription service unseal recovery hmac jwt aes wep wpa root consumer functions pragma server`}
	// Beginnings that make a key an index or an id.
	plainKeyQualifiers = &set{list: `sort partition socket foreign cache hash range row object routing group lookup index unique dedup
		dedupe host site hot mon tur don hoc jockey short shard map kms gpg pgp recv sign signer project issue lock message record
		s redis tag query search state trace build translation meta`}
	// Beginnings that make "pass" something else: proxy_pass, bypass.
	otherPasses = &set{list: `by com sur tres over under first second last single multi one two render fastcgi uwsgi grpc scgi low high band
		all must should will tests compiler llvm`}
)

// nameParts splits a name at punctuation, digits and changes of case, and
// returns its last few words in lower case.
func nameParts(name string, parts []string) []string {
	name = name[max(len(name)-64, 0):]
	folded := strings.ToLower(name)
	if len(folded) != len(name) {
		return nil
	}
	for i := skip(name, 0, ^letter); i < len(name); i = skip(name, i, ^letter) {
		end := skip(name, i, upper)
		if end > i+1 && lower.has(at(name, end)) {
			end--
		} else {
			end = skip(name, end, lower)
		}
		parts = append(parts, folded[i:end])
		i = end
	}
	return parts
}

// describes reports whether name ends in a word like "id" or "file".
func describes(name string) bool {
	var room [8]string
	parts := nameParts(name, room[:0])
	return len(parts) > 0 && describingWords.has(parts[len(parts)-1])
}

var secretWords = &set{list: "key apikey token secret password pass passphrase auth credential credentials login"}

// mentionsSecret reports whether any word of name is about secrets.
func mentionsSecret(name string) bool {
	var room [8]string
	return slices.ContainsFunc(nameParts(name, room[:0]), secretWords.has)
}

// classify reads a name from its end, where the noun is.
func classify(name string) label {
	var room [8]string
	parts := nameParts(name, room[:0])
	shouted := lower.count(name) == 0
	if isOfPublicKey(parts) {
		return label{}
	}
	limit := always
	for i, word := range slices.Backward(parts) {
		qualifier := ""
		if i > 0 {
			qualifier = parts[i-1]
		}
		if l, known := classifyWord(word, qualifier, shouted); known {
			if limit < always && l.level <= ifRandom || i > 0 && !shouted && isSwitch(parts[0], l) {
				return label{}
			}
			return l.atMost(limit)
		}
		switch {
		case word == "id" && qualifier == "secret": // Vault's is a secret; others' is a name
			return secret.atMost(ifRandom)
		case word == "id" && (qualifier == "session" || qualifier == "sess"):
			return session(shouted)
		case neutralWords.has(word):
		case limit == always && describingWords.has(word):
			return label{}
		default:
			limit = ifUnusual
		}
	}
	return label{}
}

// isOfPublicKey reports whether a name is about one: --pinnedpubkey, PublicKeyToken.
func isOfPublicKey(parts []string) bool {
	parts = parts[max(len(parts)-3, 0):]
	return len(parts) > 0 && strings.HasSuffix(parts[len(parts)-1], "pubkey") || slices.Equal(parts, []string{"public", "key", "token"})
}

// isSwitch reports whether a name starts with a verb: --no-password, --export-secret-key.
func isSwitch(first string, l label) bool {
	return words("no ask skip disable").has(first) || l.kind == "key" && words("export import delete list edit").has(first)
}

// nouns are the endings of a word that make it a label; the longer come first.
var nouns = []struct {
	ending string
	label
}{
	{"password", password}, {"passwd", password}, {"passphrase", password}, {"passcode", password}, {"pass", password},
	{"pwd", password}, {"psw", password}, {"pw", password}, {"psk", password}, {"authtok", password},
	{"secret", secret}, {"token", token}, {"key", label{ifRandom, "key"}},
	{"auth", label{ifUnusual, "credential"}}, {"authorization", label{ifUnusual, "credential"}},
	{"credential", label{ifUnusual, "credential"}}, {"credentials", label{ifUnusual, "credential"}},
	{"cookie", label{ifUnusual, "cookie"}}, {"sessionid", label{ifRandom, "session"}}, {"sessid", label{ifRandom, "session"}},
}

func classifyWord(word, qualifier string, shouted bool) (l label, known bool) {
	switch word {
	case "pin", "otp", "totp", "pincode":
		return label{unlessName, "pin"}, true
	case "requirepass", "masterauth":
		return password, true
	case "community":
		return password.atMost(unlessName), qualifier == "snmp"
	case "mnemonic", "rocommunity", "rwcommunity":
		return password.atMost(unlessName), true
	case "phrase", "code", "codes":
		if words("recovery backup scratch").has(qualifier) {
			return label{unlessName, "recovery_code"}, true
		}
		if words("pass seed secret access auth authorization activation mfa").has(qualifier) {
			return secret.atMost(unlessName), true
		}
		return label{ifRandom, "code"}, word == "code" && qualifier == ""
	case "cred", "creds":
		return label{ifUnusual, "credential"}, true
	case "material":
		return label{always, "key"}, qualifier == "key"
	case "pat":
		return token.atMost(ifRandom), true
	case "bearer", "jwt", "passwords", "secrets", "tokens":
		return token.atMost(ifUnusual), true
	case "keys":
		return label{ifRandom, "key"}, secretKeyQualifiers.has(qualifier)
	case "session", "sess", "sid", "appid":
		return session(shouted && word == "session"), true
	case "sig", "signature", "hmac", "salt", "seed", "license", "licence", "encrypt", "oauth":
		return label{ifRandom, "secret"}, true
	}
	for _, noun := range nouns {
		if glued, ok := strings.CutSuffix(word, noun.ending); ok {
			if glued != "" {
				qualifier = glued
			}
			return qualify(noun.label, noun.ending, qualifier, shouted), true
		}
	}
	return label{}, false
}

func qualify(l label, noun, qualifier string, shouted bool) label {
	switch {
	case harmlessQualifiers.has(qualifier):
		if l.kind == "password" || qualifier == "invalid" || qualifier == "using" || qualifier == "with" {
			return l.atMost(ifUnusual)
		}
		return label{}
	case noun == "pass" && otherPasses.has(qualifier), noun == "pwd" && qualifier == "old":
		return label{}
	case noun == "pass" && qualifier == "proxy", qualifier == "" && (noun == "pass" || noun == "pw" || noun == "pwd"):
		if !shouted {
			return l.atMost(unlessName)
		}
	case noun == "secret" && !shouted && !words("client app api jwt consumer shared webhook signing admin").has(qualifier):
		return l.atMost(unlessName) // often the name of a secret
	case noun == "key" && qualifier == "routing": // a queue's is a name, and a pager's is a secret
	case noun == "key" && plainKeyQualifiers.has(qualifier):
		return label{}
	case noun == "key" && secretKeyQualifiers.has(qualifier):
		return label{always, "key"}
	case noun == "key" && shouted, noun == "auth" && shouted:
		return l.raised()
	}
	return l
}

// session returns the label of a session. Terminals and shells keep theirs in variables.
func session(variable bool) label {
	if variable {
		return label{ifRandom, "session_key"}
	}
	return label{ifRandom, "session"}
}
