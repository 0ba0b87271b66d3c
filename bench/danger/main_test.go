package main

import "testing"

func TestAtMostOneInAHundredIsRatedWrongly(t *testing.T) {
	for _, s := range ownSets() {
		if misses := s.misses(); len(s.commands) < 200 || len(misses)*100 > len(s.commands) {
			t.Errorf("%s, of %d:\n%s", s.name, len(s.commands), misses)
		}
	}
}
