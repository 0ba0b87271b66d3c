package scrub

import "strings"

type pemState uint8

const (
	outsidePEM pemState = iota
	inPublicPEM
	atPrivatePEM // before the first line of the key
	inPrivatePEM
)

const (
	privateKeyKind = "private_key"
	privateKeyMask = maskPrefix + privateKeyKind + "]"
)

// privateKey masks private keys, line by line so that line numbers hold. It
// reports whether the line was only the body of a certificate or public key.
func (f *finder) privateKey(line string) bool {
	state := &f.memory.pem
	if *state != outsidePEM && f.pemBody(line) {
		return true
	}
	if strings.HasPrefix(line, "Private-Lines: ") { // PuTTY
		*state = atPrivatePEM
	}
	if strings.HasPrefix(line, "Public-Lines: ") {
		*state = inPublicPEM
	}
	// The end of a key, printed without its first line, has this width.
	if (len(line) == 64 || len(line) == 70) && base64Byte.all(line) && isRandomMixed(line) {
		f.add(line, 0, len(line), privateKeyKind)
	} else if line == privateKeyMask {
		*state = inPrivatePEM
	}
	for i := 0; ; {
		n := strings.Index(line[i:], "BEGIN ")
		if n < 0 {
			return false
		}
		start := i + n + len("BEGIN ")
		if i = start; !strings.HasSuffix(strings.TrimSuffix(line[:start-len("BEGIN ")], " "), "--") {
			continue
		}
		i = skip(line, start, alnum|blank)
		title := line[start:i]
		if i = skip(line, i, dash); strings.Contains(title, "PRIVATE") || strings.Contains(title, "Static key") {
			i = f.inlineKey(line, i)
		} else if *state = inPublicPEM; strings.Contains(upToReach(line, i)[i:], "--END ") {
			*state = outsidePEM
		}
	}
}

// isKeyLine reports whether s is a long line of base64. Keys have runs of zeros
// and of text, so not every line of one looks random.
func isKeyLine(s string) bool {
	return len(s) >= 60 && base64Byte.all(s) && !isPair(s) && !isHex(s) && 4*upper.count(s) > len(s) && oddness(s) >= 30
}

// inlineKey masks a key that follows its first line without a line break, as in JSON.
func (f *finder) inlineKey(line string, i int) int {
	f.memory.pem = atPrivatePEM
	start, end := -1, i
	for i < len(line) && !strings.HasPrefix(line[i:], "---") {
		next := skip(line, i, base64Byte)
		switch {
		case line[i] == '\\':
			next = min(skip(line, i, other)+1, len(line))
		case next > i:
			if start < 0 && next-i >= minToken {
				start = i
			}
			end = next
		case oneOf(line[i], " \t:,-"):
			next++
		default:
			next = -1
		}
		if next < 0 {
			break
		}
		i = next
	}
	if start >= 0 {
		f.add(line, start, end, privateKeyKind)
	}
	if strings.HasPrefix(line[i:], "---") {
		f.memory.pem = outsidePEM
	}
	return i
}

// pemBody reads a line inside a block. The key may have anything in front of
// it, such as a diff's "+" or a log's time, and a closing quote after it.
func (f *finder) pemBody(line string) bool {
	state := &f.memory.pem
	closing := strings.Index(line, "---END ")
	closing = max(closing, strings.Index(line, "--- END "))
	if closing >= 0 {
		line = strings.TrimRight(line[:closing], "-")
	}
	trimmed := strings.TrimRight(line, " \t\"'`,;+\\$")
	for _, eol := range []string{`\n`, `\r`} {
		trimmed = strings.TrimSuffix(trimmed, eol)
	}
	end := skip(line, len(trimmed), plus)
	start := skipBack(line, end, base64Byte)
	body := line[start:end]
	bare := letter.count(line[:start]) == 0
	isBody := len(body) >= 40 || isRandom(body)
	if !isBody && *state == inPrivatePEM && alnum.count(body) > 0 { // only the last line is short
		isBody = strings.HasSuffix(body, "=") || len(body) >= 8 && oddness(body) >= 45 || bare && len(strings.TrimPrefix(body, "+"))%4 == 0
	}
	switch {
	case *state == inPublicPEM:
	case isBody:
		f.add(line, start, end, privateKeyKind)
		*state = inPrivatePEM
	case strings.HasSuffix(trimmed, privateKeyMask):
		*state = inPrivatePEM
		isBody = true
	}
	header := *state != inPrivatePEM && (alnum.count(line) == 0 || words("Proc-Type: DEK-Info: Version: Comment: Hash:").within(line))
	if closing >= 0 || !isBody && !header {
		*state = outsidePEM
	}
	return bare && isBody && closing < 0 && *state == inPublicPEM
}
