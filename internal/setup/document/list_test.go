package document

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestAnAppendedItemIsRemovedWithoutATrace(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 300 {
		gap, items := pick("", " ", "\n  ", "\r\n\t"), make([]string, 1+random.IntN(3))
		for i := range items {
			items[i] = gap + pick(`1`, `"],"`, `[[]]`, `{"a": [2]}`, `{"name": "new"}`)
		}
		text := `{"outer": [0, {"list": [` + strings.Join(items, ",") + strings.TrimRight(gap, " \t") + `]}]}` + pick("", "\n")
		doc, err := Parse(JSON, []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		path := []string{"outer", "1", "list", strconv.Itoa(len(items))}
		if err := doc.SetWithin(path, Table{{"name", "new"}}); err != nil || !doc.Holds(append(path, "name"), "new") {
			t.Fatalf("appending to %q gave %q, %v", text, doc.Bytes(), err)
		}
		if err := doc.RemoveItem(path); err != nil || string(doc.Bytes()) != text {
			t.Fatalf("%q came back as %q, %v", text, doc.Bytes(), err)
		}
	}
}
