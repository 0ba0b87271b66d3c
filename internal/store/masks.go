package store

import "strings"

// A source that is read again passes through today's patterns, and the user may have
// removed one. What it masked must stay masked, since that was said to be for good.

// UserMasks counts the places that the user's own patterns masked.
func UserMasks(text string) int { return strings.Count(text, "[secret:custom]") }

// Unmasks reports whether a name or a title is a stored one, with less of it masked.
func Unmasks(stored, now string) bool {
	return UserMasks(now) < UserMasks(stored) && Resembles(stored, now)
}
