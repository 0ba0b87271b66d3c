package timeline

// CallRange gives the lowest and highest key that a sighting of the same tool
// call can have, in an agent's hook or in its transcript.
func CallRange(key int64) (low, high int64) {
	const occasion = 1<<36 - 1
	return key &^ occasion, key | occasion
}
