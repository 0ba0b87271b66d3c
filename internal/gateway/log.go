package gateway

import (
	"io"
	"log/slog"
	"strings"

	"nacre/internal/llm"
)

// NewLog gives a log at one of Atuin AI Proxy's levels. As there, an unknown level is INFO.
// It writes what it is given: whoever logs another's words scrubs them first.
func NewLog(to io.Writer, level string) *slog.Logger {
	levels := map[string]slog.Level{
		"TRACE": llm.LevelTrace, "DEBUG": slog.LevelDebug, "WARN": slog.LevelWarn, "WARNING": slog.LevelWarn,
		"ERROR": slog.LevelError, "CRITICAL": slog.LevelError + 1, "FATAL": slog.LevelError + 1,
	}
	return slog.New(slog.NewTextHandler(to, &slog.HandlerOptions{
		Level: levels[strings.ToUpper(strings.TrimSpace(level))],
		ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
			if attr.Key != slog.LevelKey {
				return attr
			}
			switch attr.Value.Any() {
			case llm.LevelTrace:
				attr.Value = slog.StringValue("TRACE")
			case slog.LevelWarn:
				attr.Value = slog.StringValue("WARNING")
			}
			return attr
		},
	}))
}
