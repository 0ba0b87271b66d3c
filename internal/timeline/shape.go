package timeline

import "strings"

// Shape is what a tombstone remembers of a command: 8 bits of a hash of the
// program's name, and the number of words. With a time or a place in a sequence
// it recognises the command again, whatever the scrubbing rules have become, yet
// it is too coarse to confirm a guess.
type Shape uint16

// ShapeOf fingerprints a command as it was typed.
func ShapeOf(command string) Shape {
	command = strings.TrimSpace(command)
	program := command
	if end := strings.IndexAny(command, " \t\n="); end >= 0 {
		program = command[:end]
	}
	hash := uint32(2166136261) // FNV-1a
	for _, b := range []byte(program) {
		hash = (hash ^ uint32(b)) * 16777619
	}
	return Shape(hash>>8&0xff)<<8 | Shape(min(countWords(command), 0xff))
}

// countWords takes quoted text for one word, as a mask that replaces it would be.
func countWords(command string) int {
	words, inWord, quote := 0, false, byte(0)
	for _, b := range []byte(command) {
		switch {
		case quote != 0:
			if b == quote {
				quote = 0
			}
		case b == ' ' || b == '\t' || b == '\n':
			inWord = false
		default:
			if !inWord {
				words++
			}
			inWord = true
			if b == '\'' || b == '"' {
				quote = b
			}
		}
	}
	return words
}
