package transcript_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"nacre/internal/source/agent"
	"nacre/internal/source/agent/transcript"
	"nacre/internal/testkit/transcripts"
)

type sampleLog struct {
	format     transcript.Format
	path, text string
}

func sampleLogs() (logs []sampleLog) {
	for _, c := range transcripts.All() {
		a, _ := agent.Find(c.Agent())
		for _, file := range c.Files {
			if isLog(file) {
				logs = append(logs, sampleLog{a.Transcripts.Format, file.Path, strings.Join(file.Lines, "\n")})
			}
		}
	}
	return logs
}

// expectNoGap checks that, wherever a file is first cut, following it finds the messages that one read does.
func (r *record) expectNoGap(log sampleLog, cut uint) {
	read := func(text, cursor string, keys map[int64]bool) string {
		for batch, err := range log.format.Read(r.Write(log.path, text), cursor) {
			r.Check(err)
			for _, thread := range batch.Threads {
				for _, m := range thread.Messages {
					keys[m.Key] = true
				}
			}
			cursor = batch.Cursor
		}
		return cursor
	}
	whole, followed := map[int64]bool{}, map[int64]bool{}
	cut %= uint(len(log.text) + 1)
	read(log.text, "", whole)
	read(log.text, read(log.text[:cut], "", followed), followed)
	for key := range whole {
		if !followed[key] {
			r.T.Fatalf("after a cut at %d, following missed message %d of:\n%s", cut, key, log.text)
		}
	}
}

func FuzzRead(f *testing.F) {
	logs := sampleLogs()
	for i, log := range logs {
		f.Add(uint(i), log.text, uint(len(log.text)/2))
	}
	f.Fuzz(func(t *testing.T, which uint, text string, cut uint) {
		log := logs[which%uint(len(logs))]
		log.text = text
		newRecord(t).expectNoGap(log, cut)
	})
}

func TestValuesOfOtherTypes(t *testing.T) {
	r, random := newRecord(t), rand.New(rand.NewPCG(1, 2))
	value := regexp.MustCompile(`":("(\\.|[^"\\])*"|-?\d+|true|false)`)
	others := []string{"null", `""`, "-1", "1e99", "[]", "[null]", "{}", "true", `"../.."`}
	for _, log := range sampleLogs() {
		for range 20 {
			changed := log
			changed.text = value.ReplaceAllStringFunc(log.text, func(found string) string {
				if random.IntN(20) > 0 {
					return found
				}
				return `":` + others[random.IntN(len(others))]
			})
			r.expectNoGap(changed, random.Uint())
		}
	}
}
