//go:build unix && integration

package e2e

import (
	"fmt"
	"testing"
)

func TestAThousandKills(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed+1), func(t *testing.T) { besiege(t, seed+1, 18) })
	}
}
