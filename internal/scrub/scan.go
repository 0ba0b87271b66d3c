package scrub

import (
	"slices"
	"strings"
	"sync"
)

// stems are the parts of words that may make a label. Those that begin with
// the same three letters must be neighbours.
const stems words = `pass pwd psw psk pin otp secr secures token key auth cred cookie sess sig bearer jwt hmac salt seed
		mnemonic community identified login hook sensitive code sid licen connect( connection( encryp appid pdo( fernet( ssword rtmp ngdata`

// minToken is the length from which a run of characters may be a token.
const minToken = 16

// A stemIndex finds stems by their first three letters, five bits each.
type stemIndex struct {
	first [1 << 15]uint8 // position in stems, plus one
	stems []string
}

func gram(s string) int { return int(s[0]&31)<<10 | int(s[1]&31)<<5 | int(s[2]&31) }

var indexOfStems = sync.OnceValue(func() *stemIndex {
	x := &stemIndex{stems: append(strings.Fields(string(stems)), "_pw", "-pw", ".pw", " pw", "tpw", "dpw", "npw", "_pat")}
	for i, stem := range slices.Backward(x.stems) {
		x.first[gram(stem)] = uint8(i + 1)
	}
	return x
})

// scan appends to labels a position inside each stem of line, and to tokens the
// start of each long run that is not just words. It is the only loop that every byte goes through.
func scan(line string, labels, tokens []int) ([]int, []int) {
	x := indexOfStems()
	if hasPrefixFold(line, "pw") {
		labels = append(labels, 0)
	}
	var recent, run uint
	for i := range len(line) {
		c := line[i]
		recent = recent<<5 | uint(c&31)
		run = (run + 1) * uint(min(classes[c]&tokenByte, 1))
		if run == minToken {
			if start := i + 1 - minToken; !isWordy(line[start:skip(line, i, tokenByte)]) {
				tokens = append(tokens, start)
			}
		}
		if n := x.first[recent&(1<<15-1)]; n != 0 && i >= 2 {
			for _, stem := range x.stems[n-1:] {
				if gram(stem) != gram(line[i-2:]) {
					break
				}
				if hasPrefixFold(line[i-2:], stem) && (len(stem) > 3 || !isInsideWord(line, i+1)) {
					labels = append(labels, i)
				}
			}
		}
	}
	return labels, tokens
}

// isInsideWord reports whether a word goes on at i: "pin" is a label, "ping" is not.
func isInsideWord(line string, i int) bool {
	end := skip(line[:min(i+12, len(line))], i, lower)
	return end > i && !words("s d name nature code").has(line[i:end])
}
