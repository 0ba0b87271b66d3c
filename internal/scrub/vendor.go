package scrub

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/betterleaks/betterleaks/config"
)

// A rule describes one vendor's token. It runs where a keyword occurs.
type rule struct {
	id, pattern string
	keywords    []string
	group       int  // the group that holds the secret, if not the first
	partial     bool // it only supports another rule, or only applies to some files

	once sync.Once
	re   *regexp.Regexp
}

// readLibrary takes the patterns and keywords from the betterleaks rules, and
// nothing else: their validate blocks would send secrets to the vendor. It reads
// lines because a TOML parser takes milliseconds, and a test compares the two.
func readLibrary() []*rule {
	var rules []*rule
	for section := range strings.SplitSeq(config.DefaultConfig, "\n[[rules]]\n") {
		if id := between(section, `id = "`, `"`); strings.HasPrefix(section, "id = ") {
			r := &rule{id: id, pattern: between(section, "\nregex = '''", "'''\n")}
			r.partial = strings.Contains(section, "\nskipReport = true") || strings.Contains(section, "\npath = ")
			r.group, _ = strconv.Atoi(between(section, "\nsecretGroup = ", "\n")) // most have none
			for i, keyword := range strings.Split(between(section, "\nkeywords = [", "]\n"), `"`) {
				if i%2 == 1 {
					r.keywords = append(r.keywords, strings.ToLower(keyword))
				}
			}
			rules = append(rules, r)
		}
	}
	return rules
}

func between(s, open, closing string) string {
	_, s, _ = strings.Cut(s, open)
	s, _, _ = strings.Cut(s, closing)
	return s
}

// unwanted are parts of the ids of library rules that find no secret, or that
// mask more than the secret where our own rules do not.
const unwanted words = `generic- curl- -connection-string client-id -public-key -pub-key gcp-application gcp-service-account
	-webhook sidekiq-sensitive-url session-cookie`

// ownRules add formats that the library lacks, or knows only at one length.
func ownRules() []*rule {
	own := func(id, keywords, pattern string) *rule {
		return &rule{id: id, keywords: strings.Fields(keywords), pattern: pattern}
	}
	return []*rule{
		own("github", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", `(?:gh[pousr]_[A-Za-z0-9]|github_pat_\d)\w{19,}`),
		own("aws", "akia asia", `\bA[KS]IA[A-Z0-9]{16}\b`),
		own("aws", "iqoj fwog fqog", `\b(?:IQoJ|F[wQ]oG)[A-Za-z0-9+/]{100,}=*`),
		own("slack", "xox", `\bxox[a-z]-[0-9A-Za-z-]{16,}`),
		own("google", "ya29. 1//0 gocspx-", `\b(?:ya29\.[\w.-]{20,}|1//0[\w-]{30,}|GOCSPX-[\w-]{20,})`),
		own("vault", "hvs. hvb. hvr.", `\bhv[sbr]\.[\w-]{20,}`),
		own("doppler", "dp.", `\bdp\.(?:st|ct|sa|pt|scim|audit)\.(?:[\w-]+\.)?\w{40,}`),
		own("mapbox", "sk.eyj", `\bsk\.eyJ[\w-]{20,}\.[\w-]{20,}`),
		own("fly", "fm1 fm2_ fo1_", `\b(?:fm1[ar]|fm2|fo1)_[\w+/=-]{40,}`),
		own("square", "sq0", `\bsq0(?:csp|atp)-[\w-]{22,}`),
		own("newrelic", "nrak- nrii- nraa- nral", `\b(?:NR(?:AK|II|AA)-[\w-]{27,}|\w{36}NRAL\b)`),
		own("mailchimp", "-us", `\b[0-9a-f]{32}-us\d{1,2}\b`),
		own("rpc", "infura.io alchemy", `(?:infura\.io|alchemy(?:api)?\.(?:com|io))/(?:ws/)?v\d/([\w-]{20,})`),
		own("ping", "hc-ping.com", `hc-ping\.com/([\w-]{20,})`),
		own("jwk", `"d": "k": "p": "q": "dp": "dq": "qi":`, `"(?:[dkpq]|d[pq]|qi)": ?"([\w-]{40,})$`),
		own("telegram", ":aa", `(?:bot|\b)(\d{8,12}:AA[\w-]{30,})`),
		own("jwt", "eyj", `eyJ[\w-]{8,}=*\.[\w-]*=*\.[\w-]{8,}(?:\.[\w-]{8,}){0,2}`),
		own("password_hash", "$2a$ $2b$ $2y$ $1$ $5$ $6$ $y$ $apr1$ $argon2", `\$(?:2[aby]|[156y]|apr1|argon2i?d?)\$[\w./$=,+]{20,}`),
	}
}

type keyword struct {
	text string
	rule *rule
}

// A ruleIndex holds keywords sorted by their first three bytes.
type ruleIndex struct {
	keywords []keyword
	first    [1 << 15]uint16 // position in keywords, plus one
}

var indexOfRules = sync.OnceValue(func() *ruleIndex {
	x := &ruleIndex{}
	for _, r := range append(readLibrary(), ownRules()...) {
		if r.partial || r.id == "private-key" || unwanted.within(r.id) {
			continue
		}
		for _, text := range r.keywords {
			x.keywords = append(x.keywords, keyword{text, r})
		}
	}
	slices.SortStableFunc(x.keywords, func(a, b keyword) int { return gram(a.text) - gram(b.text) })
	for i, k := range slices.Backward(x.keywords) {
		x.first[gram(k.text)] = uint16(i + 1)
	}
	return x
})

// fileEnding is how most library rules end. In a terminal a token may also be
// followed by "&", ")" and the like.
const fileEnding = `(?:\\?['"\x60]|[\s;]|\\[nr]|$)`

func (r *rule) regexp() *regexp.Regexp {
	r.once.Do(func() { r.re = regexp.MustCompile(strings.ReplaceAll(r.pattern, fileEnding, `(?:\W|$)`)) })
	return r.re
}

func (r *rule) kind() string {
	vendor, _, _ := strings.Cut(r.id, "-")
	return vendor
}

// vendorTokens runs the rules around each long run that starts at one of tokens.
func (f *finder) vendorTokens(line string, tokens []int) {
	const context = 48 // room for a keyword before the token
	done := 0
	for _, start := range tokens {
		if start < done {
			continue
		}
		done = skip(line, start, visible&^quote)
		from := max(start-context, 0)
		for from > max(start-2*context, 0) && alnum.has(line[from-1]) {
			from--
		}
		f.applyRules(line[:done], from)
	}
}

func (f *finder) applyRules(line string, from int) {
	x := indexOfRules()
	var room [8]*rule
	tried := room[:0]
	for i := from; i+3 <= len(line); i++ {
		g := gram(line[i:])
		for n := int(x.first[g]) - 1; n >= 0 && n < len(x.keywords) && gram(x.keywords[n].text) == g; n++ {
			k := x.keywords[n]
			if !hasPrefixFold(line[i:], k.text) || slices.Contains(tried, k.rule) {
				continue
			}
			tried = append(tried, k.rule)
			done := 0
			for _, m := range k.rule.regexp().FindAllStringSubmatchIndex(line[from:], -1) {
				start, end := firstGroup(m)
				if g := k.rule.group; g > 0 {
					start, end = m[2*g], m[2*g+1]
				}
				if end-start < minToken/2 { // the group is a detail of the pattern
					start, end = m[0], m[1]
				}
				if start, end = from+start, from+end; start < done {
					continue
				}
				// A token longer than the rule knows is masked to its end.
				done = skip(line, end, alnum|underscore|dash)
				if text := line[start:done]; !isWordy(text) && !isPlaceholder(text) {
					f.add(line, start, done, k.rule.kind())
				}
			}
		}
	}
}
