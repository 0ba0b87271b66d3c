package transcript

import (
	"crypto/sha256"
	"encoding/binary"
	"strconv"

	"nacre/internal/timeline"
)

// RunKey is the key under which a hook or a transcript files a command. Its high
// bits stand for the call's id, and let the store pair the two (see
// [timeline.CallRange]). Since some model servers give every call one id, the
// low bits stand for the occasion: a time or a place that a fork's copy shares.
func RunKey(agent, callID string, occasion int64) int64 {
	low, high := timeline.CallRange(keyOf(0, agent, callID))
	return low | keyOf(occasion, agent, callID, "run")&(high-low)
}

// keyOf derives a positive key from a number and identifiers, never from what was said.
func keyOf(number int64, ids ...string) int64 {
	text := strconv.AppendInt(make([]byte, 0, 128), number, 10)
	for _, id := range ids {
		text = append(append(text, 0), id...)
	}
	sum := sha256.Sum256(text)
	return max(1, int64(binary.BigEndian.Uint64(sum[:])>>1))
}
