package failure

import (
	"slices"
	"strings"
	"unicode"
)

// lasting gives the parts of a token that would be the same another time: none
// of a number or a hash, and of an absolute path only the file's name.
func lasting(token, previous, after string, quoted bool) (kept []string) {
	token = strings.TrimRight(strings.ReplaceAll(token, `\`, "/"), "./")
	hasLine := len(after) > 1 && after[0] == ':' && isDigit(after[1])
	isURL := strings.HasPrefix(token, "//") && !strings.HasPrefix(token, "///")
	temporary := false
	switch {
	case isStatus(token, previous, after):
		return []string{token}
	case hasLine && !isURL && (strings.Contains(token, "/") || strings.HasPrefix(strings.TrimLeft(after[1:], "0123456789"), ":") && previous == "at"):
		return nil
	case !isURL && (strings.HasPrefix(token, "/") || strings.HasPrefix(token, "~/")):
		if locative()[previous] {
			return nil
		}
		temporary = strings.Contains(strings.ToLower(token), "/temp/") || strings.Contains(token, "/tmp/") || strings.Contains(token, "/var/folders/")
		token = token[strings.LastIndexByte(token, '/')+1:]
	}
	// What is left is cut wherever a part of it varies.
	token = strings.TrimLeft(token, "./")
	start := 0
	keep := func(end int) {
		if word := strings.Trim(token[start:end], "./@+~"); strings.ContainsFunc(word, unicode.IsLetter) && !filler()[word] || quoted && filler()[word] {
			kept = append(kept, strings.TrimRight(word, "-_"))
		}
	}
	separators := "-./@+"
	if temporary {
		separators += "_"
	}
	if isUUID(token) || temporary && isTemporaryName(token) {
		return nil
	}
	for from := 0; from < len(token); {
		to := len(token)
		if next := strings.IndexAny(token[from:], separators); next >= 0 {
			to = from + next
		}
		if isUUID(token[from:min(from+uuidLength, len(token))]) {
			to = from + uuidLength
		}
		if part := token[from:to]; varies(part) || temporary && from > 0 && looksRandom(part) {
			keep(from)
			start = min(to+1, len(token))
		}
		from = to + 1
	}
	keep(len(token))
	return kept
}

// isStatus recognises the likes of HTTP's 404.
func isStatus(token, previous, after string) bool {
	return len(token) == 3 && afterDigits(token) == "" && (token[0] == '4' || token[0] == '5') && !strings.HasPrefix(after, ",") &&
		(numbering()[previous] || len(after) > 2 && after[0] == ' ' && unicode.IsUpper(rune(after[1])) && previous != "port")
}

const uuidLength = 36

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdefABCDEF") == "" }

func isUUID(text string) bool {
	return len(text) == uuidLength && strings.Count(text, "-") == 4 && isHex(strings.ReplaceAll(text, "-", ""))
}

// varies is true of a number, with or without a unit, and of a hash or an address.
func varies(part string) bool {
	const shortestHash, longestUnit = 7, 3
	number := strings.TrimPrefix(part, "v")
	switch {
	case number == "":
		return false
	case isUUID(part), strings.HasPrefix(part, "0x"), len(part) >= shortestHash && isHex(part):
		return true
	}
	unit := afterDigits(number)
	return unit != number && (len(unit) <= longestUnit || !strings.ContainsFunc(unit, func(char rune) bool { return !strings.ContainsRune("0123456789hmsTZ", char) }))
}

// isTemporaryName recognises what mktemp and its kin make.
func isTemporaryName(name string) bool {
	const shortest = 9
	stem, _, _ := strings.Cut(strings.Replace(strings.TrimPrefix(name, "."), "tmp.", "tmp", 1), ".")
	return len(stem) >= shortest && strings.HasPrefix(stem, "tmp") || len(stem) == 8 && strings.HasPrefix(stem, "cc") && strings.HasSuffix(name, ".o")
}

// looksRandom judges part of a temporary file's name, other than the first.
func looksRandom(part string) bool {
	const shortest = 6
	return len(part) >= shortest && slices.ContainsFunc([]byte(part[1:]), func(b byte) bool { return isDigit(b) || 'A' <= b && b <= 'Z' })
}
