package recall

import (
	"slices"
	"strings"
	"time"

	"nacre/internal/config"
	"nacre/internal/match"
	"nacre/internal/scrub"
)

// Evidence is what history holds on a question, with what it takes to put both to a model.
type Evidence struct {
	Question scrub.Text
	Hits     []Hit
	Notes    []string
	LLM      config.LLM
	Scrubber *scrub.Scrubber
}

// Evidence finds up to count commands that bear on a question in prose. Few
// commands have every word of a sentence, so what hybrid search leaves of the
// page goes to those that have any of its significant words.
func (m *Memory) Evidence(question string, count int) (found Evidence, err error) {
	switch {
	case strings.TrimSpace(question) == "":
		return found, badArgument("the question is empty; ask one, such as: how did I free up disk space")
	case count < 0:
		return found, badArgument("k cannot be negative")
	case len(question) > match.MaxQueryBytes/2:
		return found, badArgument("the question has %d bytes, and the limit is %d; shorten it", len(question), match.MaxQueryBytes/2)
	}
	criteria, err := Filter{}.resolve(time.Now())
	if err != nil {
		return found, err
	}
	var words []string
	found.Notes, err = m.look(true, func(*view) error {
		found.LLM, found.Scrubber = m.ingester.Config.LLM, m.ingester.Scrubber
		// A question is prose, but may quote a command.
		found.Question = found.Scrubber.Output(found.Scrubber.Command(question).String())
		words = plainWords(found.Question.String())
		return nil
	})
	if err != nil || len(words) == 0 {
		return found, err
	}
	page, err := m.History(HistoryRequest{Query: strings.Join(words, " "), Mode: "hybrid", Limit: count, Stale: true})
	found.Hits, found.Notes = page.Hits, page.Notes
	if err != nil || len(found.Hits) >= count {
		return found, err
	}
	var byWords []Hit
	_, err = m.look(false, func(v *view) error {
		byWords = v.withAnyOf(significant(words), v.sieve(criteria), count)
		return nil
	})
	for _, hit := range byWords {
		if len(found.Hits) < count && !slices.ContainsFunc(found.Hits, func(other Hit) bool { return other.Command == hit.Command }) {
			found.Hits = append(found.Hits, hit)
		}
	}
	return found, err
}
