package tldr

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"nacre/internal/cmdline"
)

//go:embed idioms.txt
var idiomsText string

// idiom is a line of idioms.txt, which says how they read.
type idiom struct {
	needs   [][]string // one spelling of each
	purpose string
}

var idioms = sync.OnceValue(func() map[string][]idiom {
	byProgram := map[string][]idiom{}
	for line := range strings.Lines(idiomsText) {
		pattern, purpose, ok := strings.Cut(strings.TrimSpace(line), " = ")
		if !ok || line[0] == '#' {
			continue
		}
		words, each := strings.Fields(pattern), idiom{purpose: purpose}
		for _, word := range words[1:] {
			each.needs = append(each.needs, strings.Split(word, "|"))
		}
		for program := range strings.SplitSeq(strings.ToLower(words[0]), "|") {
			byProgram[program] = append(byProgram[program], each)
		}
	}
	return byProgram
})

func holds(arg, spelling string) bool {
	if text, ok := strings.CutPrefix(spelling, "*"); ok {
		return strings.Contains(strings.ToLower(arg), strings.ToLower(text))
	}
	if name, _, _ := strings.Cut(arg, "="); name == spelling {
		return true
	}
	return len(spelling) == 2 && isOption(arg) && slices.Contains(cluster(arg), spelling)
}

// purposes gives those of the idioms that a command fits.
func purposes(args []string) (all []string) {
	const mostPurposes, mostArguments = 2, 64
	var used []uint64 // for each purpose, a bit for each argument that made it fit
	rest := args[1:min(len(args), mostArguments)]
next:
	for _, each := range slices.Concat(idioms()[cmdline.ProgramName(args[0])], idioms()["*"]) {
		var bits uint64
		for _, spellings := range each.needs {
			i := slices.IndexFunc(rest, func(arg string) bool {
				return slices.ContainsFunc(spellings, func(spelling string) bool { return holds(arg, spelling) })
			})
			if i < 0 {
				continue next
			}
			bits |= 1 << i
		}
		// The general line of a program comes before its particular ones.
		if last := len(used) - 1; last >= 0 && used[last] != 0 && used[last]&^bits == 0 {
			all, used = all[:last], used[:last]
		}
		all, used = append(all, each.purpose), append(used, bits)
	}
	return all[:min(len(all), mostPurposes)]
}
