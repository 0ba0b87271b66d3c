package timeline

// CallRange gives the lowest and highest key that a sighting of the same tool
// call can have, in an agent's hook or in its transcript.
func CallRange(key int64) (low, high int64) {
	const occasion = 1<<36 - 1
	return key &^ occasion, key | occasion
}

// spareBits are those of a key that an id has no room for.
const spareBits = 63 - 5*idLength

// CallRun gives the id under which an agent's hook files a call. [ID.CallKey] is in the same range as key.
func CallRun(key int64) ID { return ID(max(1, key>>spareBits)) }

// CallKey is the key of the sighting that an agent's hook filed under id.
func (id ID) CallKey() int64 { return int64(id) << spareBits }
