package visible

import (
	"fmt"
	"strings"
	"time"

	"nacre/internal/config"
	"nacre/internal/project"
)

// Duration writes milliseconds in the one or two units that matter.
func Duration(milliseconds int64) string {
	seconds := milliseconds / 1000
	switch {
	case seconds == 0:
		return fmt.Sprintf("%dms", milliseconds)
	case seconds < 60:
		return strings.TrimSuffix(fmt.Sprintf("%d.%d", seconds, milliseconds%1000/100), ".0") + "s"
	case seconds < 3600:
		return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%dh%02dm", seconds/3600, seconds%3600/60)
}

// Time writes a moment in the local zone, to the second.
func Time(moment time.Time) string { return moment.Local().Format(time.DateTime) }

// Path writes a path for a person, with ~ for their home directory.
func Path(path string) string {
	if home := config.Home(); len(home) > 1 && project.Within(path, home) {
		path = "~" + path[len(home):]
	}
	return Line(path)
}

// Count writes a number with its noun, such as "1 run" or "3 runs".
func Count(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
