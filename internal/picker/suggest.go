package picker

import (
	"regexp"
	"strings"

	"nacre/internal/recall"
	"nacre/internal/scrub"
	"nacre/internal/timeline"
	"nacre/internal/visible"
)

// Suggest gives the user's latest command that goes on from a prefix, if there is one.
// One key accepts a suggestion, so it never holds a mask or anything unseen.
func Suggest(memory *recall.Memory, prefix string) (string, error) {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(prefix), " ", `\x20`) // "/ " would end the term
	page, err := memory.History(recall.HistoryRequest{
		Query: "r/^(?-i)" + pattern + "/", Order: "newest", Limit: 20, Filter: recall.Filter{Author: timeline.User},
	})
	for _, hit := range page.Hits {
		if mask, _ := scrub.FindMask(hit.Command); mask < 0 && hit.Command != prefix && visible.Text(hit.Command) == hit.Command {
			return hit.Command, nil
		}
	}
	return "", err
}
