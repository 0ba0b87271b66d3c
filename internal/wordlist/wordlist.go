// Package wordlist looks words up in lists that are written as one string, which costs nothing to initialise.
package wordlist

import "strings"

// Has reports whether word is one of the words of list, which white space separates.
func Has(list, word string) bool {
	for from := 0; word != ""; {
		n := strings.Index(list[from:], word)
		if n < 0 {
			break
		}
		start, end := from+n, from+n+len(word)
		if (start == 0 || list[start-1] <= ' ') && (end == len(list) || list[end] <= ' ') {
			return !strings.ContainsFunc(word, func(char rune) bool { return char <= ' ' })
		}
		from = end
	}
	return false
}
