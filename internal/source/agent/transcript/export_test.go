package transcript

import "testing"

// SmallestBatches ends a batch after every record, for the rest of a test.
func SmallestBatches(t *testing.T) {
	usual := batchBytes
	batchBytes = 1
	t.Cleanup(func() { batchBytes = usual })
}
