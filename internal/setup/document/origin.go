package document

// Origin is what a file no longer shows once a value has been added, and
// [Document.Withdraw] needs to give the original bytes back.
type Origin struct {
	Parents int `json:"parents"` // how many of the tables above the value were there

	// An empty table has many spellings ({}, { }, null, nothing), and removal
	// leaves just one. In a text of Size bytes, Left at Offset was once Was.
	Size   int    `json:"size,omitempty"`
	Offset int    `json:"offset,omitempty"`
	Left   string `json:"left,omitempty"`
	Was    string `json:"was,omitempty"`
}

// Add is [Document.Set] for a value that is not there yet, and may be withdrawn later.
func (d *Document) Add(path []string, value any) (Origin, error) {
	origin := Origin{Parents: d.tableDepth(path)}
	if _, null := d.Get(path[:origin.Parents+1]...); null {
		origin.Parents++
	}
	was := d.text
	if err := d.Set(path, value); err != nil {
		return origin, err
	}
	trial := *d
	if err := trial.Remove(path, origin.Parents); err != nil || trial.text == was {
		return origin, err
	}
	left := trial.text
	origin.Size = len(left)
	for left != "" && was != "" && left[0] == was[0] {
		left, was, origin.Offset = left[1:], was[1:], origin.Offset+1
	}
	for left != "" && was != "" && left[len(left)-1] == was[len(was)-1] {
		left, was = left[:len(left)-1], was[:len(was)-1]
	}
	origin.Left, origin.Was = left, was
	return origin, nil
}

// Withdraw takes back an [Document.Add], and keeps whatever has changed since.
func (d *Document) Withdraw(path []string, origin Origin) error {
	if err := d.Remove(path, origin.Parents); err != nil {
		return err
	}
	start, end := origin.Offset, origin.Offset+len(origin.Left)
	if len(d.text) != origin.Size || start < 0 || end > len(d.text) || d.text[start:end] != origin.Left {
		return nil
	}
	text := d.text[:start] + origin.Was + d.text[end:]
	if root, err := d.decode(text); err == nil && sameAround(path, root, d.root) {
		d.text, d.root = text, root
	}
	return nil
}
