package main

import (
	"strings"
	"testing"
)

func TestScore(t *testing.T) {
	cases := `{"kind":"command","text":"mysql -pwalnut7 shop","secrets":["walnut7"],"keep":["shop"]}
{"kind":"command","text":"run walnut7","secrets":["walnut7"]}
{"kind":"output","text":"PASSWORD=walnut7","secrets":["nut7"],"keep":["wal"]}
{"kind":"output","text":"PASSWORD=walnut7"}
{"kind":"command","text":"ls"}`
	want := "secret cases clean:     1 of 3 (33.33%); 1 leaked, 1 overmasked\nharmless cases changed: 1 of 2 (50.00%)\n"
	var out strings.Builder
	if err := score(strings.NewReader(cases), &out, false); err != nil || out.String() != want {
		t.Errorf("got %q, %v, want %q", out.String(), err, want)
	}
}
