package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"nacre/internal/testkit"
)

// variedHome has an index of many blocks, in which some places, statuses and sessions
// are rare, and later runs laid over it. It also gives every run.
func variedHome(t *testing.T) (*testkit.Home, []object) {
	t.Parallel()
	home, random := testkit.NewHome(t), rand.New(rand.NewPCG(11, 11))
	skewed := func(most int) int { return random.IntN(1 + random.IntN(1+random.IntN(most))) }
	add := func(count, firstID int) {
		var runs []object
		for i := range count {
			command := []string{"git", "sudo make", "/bin/legit", "A=1 go", fmt.Sprint("new", firstID)}[skewed(5)]
			if number := skewed(900); number > 0 {
				command += fmt.Sprint(" x", number)
			}
			made := run(command, time.Hour+time.Duration(skewed(15*365*24*60))*time.Minute, "id", fmt.Sprintf("%012d", firstID+i),
				"cwd", home.Path(strings.Repeat("a/", 4-skewed(5))), "exit", skewed(6), "session", fmt.Sprint("s", skewed(12)),
				"duration_ms", []int{random.IntN(9000), 20, 5e9 + random.IntN(1e9)}[skewed(3)])
			if random.IntN(9) == 0 {
				delete(made, []string{"exit", "duration_ms", "cwd"}[random.IntN(3)])
			}
			runs = append(runs, made)
		}
		home.ImportRuns(runs...)
	}
	add(2500, 1)
	home.Run("forget", "--yes", "--query", "x33")
	add(60, 5001)
	return home, home.JSON("export")
}

func TestPassingOverCommandsChangesNoPage(t *testing.T) {
	home, all := variedHome(t)
	home.Env = append(home.Env, "NACRE_SESSION=s9")
	for _, filter := range []struct {
		flags string
		keeps func(object) bool
	}{
		{"", func(object) bool { return true }},
		{"--exit 4", func(run object) bool { return run["exit"] == 4.0 }},
		{"--scope session", func(run object) bool { return run["session"] == "s9" }},
		{"--scope directory --dir a", func(run object) bool { return run["cwd"] == home.Path("a") }},
		{"--scope global --dir a/a", func(object) bool { return true }},
	} {
		for _, query := range []string{"", "git", "x1", "!make", "git --order newest"} {
			args := strings.Fields("search --json --mode keyword " + filter.flags + " " + query)
			whole, found, want := home.JSON(append(args, "--limit", "0")...), 0, 0
			var ids, first []string
			for _, hit := range whole {
				ids, found = append(ids, hit["id"].(string)), found+int(hit["runs"].(float64))
			}
			word, _, _ := strings.Cut(query, " ")
			word, negated := strings.CutPrefix(word, "!")
			for _, run := range all {
				if filter.keeps(run) && strings.Contains(run["command"].(string), word) != negated {
					want++
				}
			}
			for _, hit := range home.JSON(append(args, "--limit", "7")...) {
				first = append(first, hit["id"].(string))
			}
			if found != want || want == 0 || !slices.Equal(first, ids[:min(7, len(ids))]) {
				t.Errorf("%v: found %d runs of %d; the first page is %v, of %v", args, found, want, first, ids[:min(7, len(ids))])
			}
		}
	}
}

func TestStatsAgreeWithEveryRun(t *testing.T) {
	home, all := variedHome(t)
	zone, err := time.LoadLocation("Australia/Lord_Howe") // its summer time is half an hour
	if err != nil {
		t.Skip(err)
	}
	home.Env = append(home.Env, "TZ="+zone.String())
	runs, exited, failures, programs, days := map[string]int{}, map[string]int{}, map[string]int{}, map[string]int{}, map[string]int{}
	long, medians := map[string][]int{}, map[string]int{}
	var hours [24]int
	for _, run := range all {
		command := run["command"].(string)
		runs[command]++
		programs[strings.Fields(strings.NewReplacer("sudo ", "", "A=1 ", "", "/bin/", "").Replace(command))[0]]++
		if exit, known := run["exit"].(float64); known {
			exited[command]++
			failures[command] += min(int(exit), 1)
		}
		if duration, _ := run["duration_ms"].(float64); duration >= 1000 {
			long[command] = append(long[command], int(duration))
		}
		start, _ := time.Parse(time.RFC3339, run["start"].(string))
		hours[start.In(zone).Hour()]++
		days[start.In(zone).Format(time.DateOnly)]++
	}
	for command, durations := range long {
		slices.Sort(durations)
		if middle := len(durations) - 1 - max(exited[command], len(durations))/2; middle >= 0 {
			medians[command] = durations[middle]
		}
	}
	stats := home.JSON("stats", "--json", "--limit", "30")[0]
	for _, chart := range []struct {
		name, measure string
		want          map[string]int
	}{{"top_commands", "runs", runs}, {"top_programs", "runs", programs}, {"most_failed", "failures", failures}, {"slowest", "typical_ms", medians}} {
		ranked, rows := slices.Sorted(maps.Values(chart.want)), stats[chart.name].([]any)
		if slices.Reverse(ranked); len(rows) != min(30, len(ranked)) {
			t.Fatalf("%s has %d rows", chart.name, len(rows))
		}
		for i, each := range rows {
			row := each.(object)
			if got := int(row[chart.measure].(float64)); got != ranked[i] || got != chart.want[row["name"].(string)] {
				t.Errorf("row %d of %s is %v; want %d", i, chart.name, row, ranked[i])
			}
			if got, _ := row["typical_ms"].(float64); chart.name != "top_programs" && int(got) != medians[row["name"].(string)] {
				t.Errorf("row %d of %s is %v; want a median of %d", i, chart.name, row, medians[row["name"].(string)])
			}
		}
	}
	got, _ := json.Marshal([]any{stats["runs"], stats["commands"], stats["by_hour"], stats["by_day"]})
	want, _ := json.Marshal([]any{len(all), len(runs), hours, days})
	expect(t, []string{string(got)}, string(want))
}

func TestEveryIDFindsItsRun(t *testing.T) {
	home, all := variedHome(t)
	slices.SortFunc(all, func(a, b object) int { return strings.Compare(a["id"].(string), b["id"].(string)) })
	home.SQL(".local/share/nacre/nacre.db", "PRAGMA foreign_keys = OFF; DELETE FROM runs WHERE id BETWEEN (SELECT id FROM runs ORDER BY id LIMIT 1 OFFSET 800) AND (SELECT id FROM runs ORDER BY id LIMIT 1 OFFSET 1800)")
	for _, i := range []int{0, 1, 63, 700, 1999, len(all) - 62, len(all) - 61, len(all) - 60, len(all) - 1} {
		expect(t, home.Commands("search", "--json", "--id", all[i]["id"].(string)), all[i]["command"].(string))
	}
	expectResult(t, home.Try("search", "--id", "00000000001"), 1, "several ids")
	expectResult(t, home.Try("search", "--id", "000000003"), 1, "no run has")
}
