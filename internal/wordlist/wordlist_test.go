package wordlist

import (
	"slices"
	"strings"
	"testing"
)

func FuzzHas(f *testing.F) {
	f.Add("aaa aa\n\tb", "aa")
	f.Add("a b", "a b")
	f.Add("ab ba", "a")
	f.Add("a  b", "")
	f.Fuzz(func(t *testing.T, list, word string) {
		if want := slices.Contains(strings.FieldsFunc(list, func(char rune) bool { return char <= ' ' }), word); Has(list, word) != want {
			t.Errorf("want %v", want)
		}
	})
}
