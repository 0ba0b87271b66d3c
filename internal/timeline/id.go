package timeline

import (
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
	"strings"
)

// ID names a run on every machine: 60 bits, written as 12 characters. Zero is no id.
type ID int64

const (
	idAlphabet = "0123456789abcdefghjkmnpqrstvwxyz"
	idLength   = 12
	idMask     = 1<<(5*idLength) - 1
)

// NewID draws a random id.
func NewID() ID { return ID(rand.Int64N(idMask) + 1) }

// DeriveID turns another program's identifier, never a command, into an id.
func DeriveID(identifier string) ID {
	sum := sha256.Sum256([]byte(identifier))
	return ID(binary.BigEndian.Uint64(sum[:])%idMask + 1)
}

func (id ID) String() string {
	var text [idLength]byte
	for i := range text {
		text[idLength-1-i] = idAlphabet[id>>(5*i)&31]
	}
	return string(text[:])
}

// IDRange gives the lowest and highest id that start with prefix.
func IDRange(prefix string) (low, high ID, ok bool) {
	if prefix = strings.ToLower(prefix); prefix == "" || len(prefix) > idLength {
		return 0, 0, false
	}
	for _, char := range prefix {
		digit := strings.IndexRune(idAlphabet, char)
		if digit < 0 {
			return 0, 0, false
		}
		low = low<<5 | ID(digit)
	}
	free := 5 * (idLength - len(prefix))
	return low << free, low<<free | (1<<free - 1), true
}
