package recall

import (
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"nacre/internal/cmdline"
	"nacre/internal/store"
	"nacre/internal/store/bulk"
	"nacre/internal/store/fulltext"
	"nacre/internal/timeline"
)

// OutputRequest asks what one run printed.
type OutputRequest struct {
	ID     string  // the start of its id, or "last"
	Ranges []Range // none for all of it
	// Digest, if there are no ranges, is the bytes in which to sum up a longer output.
	Digest int
	// MostLines, unless zero, stops reading once there are so many.
	MostLines int
	// Stale skips catching up, for a caller that asks again at every key.
	Stale bool
	// Compare, for a failure, also tells what differs from the last pass. A digest then leaves so many bytes for that.
	Compare int
}

// OutputPage is some lines of one output.
type OutputPage struct {
	Hit
	Lines   []Line
	Asked   []Range // as they fall in this output
	Total   int     // the number of the last line
	Missing Range   // of a huge output, the lines that were not kept
	Digest  bool

	Running     bool
	Interrupted bool   // the recorder died first, so the end may be missing
	FullScreen  bool   // a full-screen program ran, whose text is left out
	Withheld    string // why, if it is
	Comparison  *Comparison
	Notes       []string
}

// State is one word for why there are lines or none.
func (page OutputPage) State() string {
	switch {
	case page.Withheld != "":
		return "withheld"
	case page.Running:
		return "running"
	case page.Total > 0:
		return "captured"
	case page.Output == timeline.Textless:
		return "empty"
	case page.Output == timeline.Expired:
		return "expired"
	}
	return "not_captured"
}

// Output reads what a run printed, or has printed so far.
func (m *Memory) Output(request OutputRequest) (page OutputPage, err error) {
	if err := checkRanges(request.Ranges); err != nil {
		return page, err
	}
	notes, err := m.lookAtOutput(!request.Stale, func(v *view) error {
		hit, err := v.byIDOrLast(request.ID)
		var comparison *Comparison
		if err == nil && request.Compare > 0 && len(request.Ranges) == 0 {
			comparison, err = v.compare(hit.Row)
		}
		if comparison != nil && request.Digest > 0 {
			request.Digest -= request.Compare
		}
		if err == nil {
			page, err = v.output(hit, request)
			page.Comparison = comparison
		}
		if !v.ingester.Config.Output.Enabled && !hit.InThread && (err == nil && page.State() == "not_captured" || err != nil && !bulk.Exists(v.ingester.Dirs)) {
			return errOutputOff
		}
		return err
	})
	page.Notes = notes
	return page, err
}

func (v *view) output(hit Hit, request OutputRequest) (OutputPage, error) {
	page := OutputPage{Hit: hit}
	captured, err := v.capturedOutput(hit.Row)
	if err != nil {
		return page, err
	}
	// The lasting store comes second and wins, since a capture is removed once it is there.
	filled := false
	if captured == nil || !captured.running {
		err = v.readBulk(func(tx *bulk.Tx) error {
			if stored := v.storedOutput(tx, hit.Run); stored != nil {
				page.fill(stored, request)
				filled = true
			}
			return nil
		})
	}
	switch {
	case filled:
	case captured != nil:
		page.fill(captured, request)
		return page, nil
	case page.Output != timeline.NotCaptured:
		page.Output = timeline.Expired
	}
	return page, err
}

func (page *OutputPage) fill(p *printed, request OutputRequest) {
	page.Total, page.Missing, page.Output = p.total(), p.missing(), timeline.Kept
	page.Running, page.Interrupted, page.FullScreen, page.Withheld = p.running, p.Interrupted, p.FullScreen, string(p.Withheld)
	if page.Total == 0 {
		page.Output = timeline.Textless
		return
	}
	if len(request.Ranges) == 0 && request.Digest > 0 {
		page.Lines, page.Digest = digest(fulltext.Whole(p.text), p, request.Digest)
		return
	}
	if page.Asked = settle(request.Ranges, page.Total); len(request.Ranges) == 0 {
		page.Asked = []Range{{1, page.Total}}
	}
	for _, asked := range page.Asked {
		places := p.places(asked)
		if request.MostLines > 0 {
			places.Last = min(places.Last, places.First+request.MostLines-len(page.Lines)-1)
		}
		page.Lines = p.appendLines(page.Lines, places)
	}
}

func (v *view) byIDOrLast(id string) (Hit, error) {
	if id = strings.TrimSpace(id); strings.EqualFold(id, "last") { // no id has an l
		return v.lastFinished()
	}
	return v.byID(id)
}

// lastFinished finds the run that ended last, leaving out nacre's own commands.
func (v *view) lastFinished() (last Hit, err error) {
	// A long run may end after many others have started.
	const mostFinished, mostRead = 100, 5000
	end := func(run timeline.Outcome) int64 { return run.Start.Value + run.Duration.Value }
	offer := func(row int64, outcome timeline.Outcome) {
		if !outcome.Exit.Known || last.Row != 0 && end(outcome) <= end(last.Outcome) {
			return
		}
		if run, live := v.run(row); live && !runsNacre(run.Command) {
			last = Hit{Run: run, Row: row, Runs: 1}
		}
	}
	for row, run := range v.unsaved {
		offer(row, run.Outcome)
	}
	var finished []store.Record
	read := 0
	for record := range v.Between(math.MaxInt64, math.MinInt64) {
		if record.Exit.Known {
			finished = append(finished, record)
		}
		if read++; read == mostRead || len(finished) == mostFinished {
			break
		}
	}
	for _, record := range finished {
		offer(record.Row, record.Outcome)
	}
	if last.Row == 0 {
		return last, errors.New("no recent run is known to have finished; run a command in a shell that nacre records, or give a run's id")
	}
	return last, nil
}

// LastHere gives the latest run before this one, in this process's shell, or in any if we do not record that.
func (m *Memory) LastHere() (last timeline.Run, found bool, err error) {
	const mostRead = 20
	request := HistoryRequest{Limit: mostRead, Filter: Filter{Scope: "session", Author: timeline.User}}
	if _, err := request.resolve(time.Now()); err != nil {
		request.Scope = ""
	}
	page, err := m.History(request)
	for _, hit := range page.Hits {
		if hit.Exit.Known || !runsNacre(hit.Command) {
			return hit.Run, true, nil
		}
	}
	return last, false, err
}

func runsNacre(command string) bool {
	return slices.ContainsFunc(cmdline.Parse(command), func(c *cmdline.Command) bool { return c.Program() == "nacre" })
}
