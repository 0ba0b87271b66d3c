package cli

import (
	"fmt"

	"nacre/internal/store/bulk"
	"nacre/internal/visible"
)

func (c *checkup) output() {
	if c.ingester == nil {
		return
	}
	if !c.ingester.Config.Output.Enabled {
		c.note("output", "not being kept; to keep it, run: nacre config enable output")
	}
	if !bulk.Exists(c.dirs) {
		return
	}
	long, err := c.ingester.Bulk()
	if err == nil && c.thorough {
		err = long.Check()
	}
	if err == nil {
		err = long.Read(func(tx *bulk.Tx) error {
			held := fmt.Sprintf("%.1f of %d MB, in %s", float64(tx.Size())/(1<<20), c.ingester.Config.Output.MaxTotalMB, visible.Path(bulk.Path(c.dirs)))
			if c.thorough {
				count, bytes := 0, 0
				for output := range tx.Outputs() {
					count, bytes = count+1, bytes+output.Bytes
				}
				held = fmt.Sprintf("%s, %.1f MB of text in %s", visible.Count(count, "output"), float64(bytes)/(1<<20), held)
			}
			c.ok("output", "%s", held)
			return nil
		})
	}
	if err != nil {
		c.fault("output", "%v", err)
	}
}
