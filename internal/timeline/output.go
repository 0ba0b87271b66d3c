package timeline

// Output says what has become of what a run printed. Its values are stored.
type Output int

// The states of an output.
const (
	NotCaptured Output = iota
	Textless           // it printed nothing, or nothing that may be kept
	Kept
	Expired
)
