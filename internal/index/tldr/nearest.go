package tldr

import (
	"slices"
	"strings"
)

// usage is what a command has of the features that examples may have.
type usage struct {
	words             map[string]float32 // how surely each is there
	options, operands bool
}

// inferred is how sure a part of a word is.
const inferred = 0.7

func (pg *page) usageOf(args []string) usage {
	u := usage{words: map[string]float32{}}
	for _, word := range strings.Fields(dashed(pg.name + " " + strings.Join(args, " ")))[1:] {
		u.options, u.operands = u.options || isOption(word), u.operands || !isOption(word)
		parts := strings.FieldsFunc(word, func(char rune) bool { return strings.ContainsRune("=:,~^", char) })
		if pg.uses[bare(word)] == 0 || len(word) <= longestSureCluster {
			parts = append(parts, cluster(word)...)
		}
		for _, part := range parts {
			u.words[bare(part)] = max(u.words[bare(part)], inferred)
		}
		u.words[bare(word)] = 1
	}
	return u
}

// longestSureCluster tells -avz from -name.
const longestSureCluster = 4

func (u usage) has(f feature) (surely float32) {
	for _, spelling := range f.spellings {
		surely = max(surely, u.words[spelling])
		if len(spelling) > 2 && len(spelling) <= longestSureCluster {
			letters := cluster(spelling)
			if len(letters) > 1 && !slices.ContainsFunc(letters, func(option string) bool { return u.words[option] == 0 }) {
				surely = max(surely, inferred)
			}
		}
	}
	return surely
}

// nearness adds up the features that a command shares with an example, the rare
// ones counting most, less those that it lacks. Features that are told already count for nothing.
func (pg *page) nearness(e *example, u usage, told map[string]bool) (points float32) {
	for i, f := range e.features {
		weight := 0.3 + 1/float32(pg.uses[f.spellings[0]])
		subcommand := i == 0 && !f.isOption() && !f.optional
		if subcommand {
			weight *= 2
		}
		switch surely := u.has(f); {
		case surely == 0 && subcommand:
			points -= weight
		case surely == 0 && !f.optional:
			points -= 0.25 * weight
		case told[f.spellings[0]]:
		case f.optional:
			points += 0.5 * surely * weight
		default:
			points += surely * weight
		}
	}
	return points
}

// captions gives those of the examples that best account for a command's arguments.
// A wrong caption misleads more than none, so an example must earn its place.
func (pg *page) captions(args []string) (captions []string) {
	const mostCaptions = 3
	u, told := pg.usageOf(args), map[string]bool{}
	for len(captions) < mostCaptions {
		var best *example
		var bestPoints float32
		for i := range pg.examples {
			e := &pg.examples[i]
			points := pg.nearness(e, u, told)
			plainAlike := points == 0 && len(captions) == 0 && e.operands == u.operands && (u.operands || !u.options)
			if points > bestPoints || plainAlike && best == nil {
				best, bestPoints = e, points
			}
		}
		if best == nil || slices.Contains(captions, best.caption) {
			break
		}
		captions = append(captions, best.caption)
		for _, f := range best.features {
			told[f.spellings[0]] = true
		}
	}
	return captions
}
