package recall

import "time"

// quarter, of an hour, is the step of every time zone's offset, so a quarter lies in one local hour.
const quarter = int64(15 * time.Minute / time.Microsecond)

// activity counts runs by the quarter: in an array for the last seven years, which is many times as fast as the map for the rest.
type activity struct {
	first  int64
	recent []int32
	others map[int64]int32
}

func newActivity(now time.Time) *activity {
	const quarters = 1 << 18
	return &activity{now.AddDate(0, 3, 0).UnixMicro()/quarter - quarters, make([]int32, quarters), map[int64]int32{}}
}

func (a *activity) add(at int64) {
	if i := uint64(at/quarter - a.first); i < uint64(len(a.recent)) {
		a.recent[i]++
	} else {
		a.others[at/quarter]++
	}
}

// totals are in local time.
func (a *activity) totals() (byHour [24]int, byDay map[string]int) {
	byDay = map[string]int{}
	var name string
	var named time.Time
	count := func(number int64, runs int32) {
		moment := time.UnixMicro(number * quarter)
		_, offset := moment.Zone()
		clock := moment.UTC().Add(time.Duration(offset) * time.Second)
		if day := clock.Truncate(24 * time.Hour); name == "" || !day.Equal(named) {
			name, named = day.Format(time.DateOnly), day
		}
		byHour[clock.Hour()] += int(runs)
		byDay[name] += int(runs)
	}
	for i, runs := range a.recent {
		if runs > 0 {
			count(a.first+int64(i), runs)
		}
	}
	for number, runs := range a.others {
		count(number, runs)
	}
	return byHour, byDay
}
