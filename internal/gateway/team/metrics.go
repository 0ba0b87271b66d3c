package team

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"nacre/internal/gateway"
)

// Prometheus's text format is written here, since each library for it adds about half a millisecond to every start of nacre.

const (
	metricPrefix = "nacre_gateway_"
	mostModels   = 50 // since a client may be free to name any
)

// family is the series of one metric, by what follows its name: a suffix and labels.
type family struct {
	name, kind, help string
	order            []string
	values           map[string]float64
}

func (f *family) add(series string, amount float64) {
	if _, known := f.values[series]; !known {
		f.order = append(f.order, series)
	}
	f.values[series] += amount
}

func (f *family) observe(labels string, took time.Duration) {
	for _, bound := range []float64{0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300} {
		within := 0.0
		if took.Seconds() <= bound {
			within = 1
		}
		f.add(fmt.Sprintf(`_bucket{%s,le="%g"}`, labels, bound), within)
	}
	f.add(`_bucket{`+labels+`,le="+Inf"}`, 1)
	f.add("_sum{"+labels+"}", took.Seconds())
	f.add("_count{"+labels+"}", 1)
}

// metrics are one replica's, since it started. They name no user.
type metrics struct {
	mutex    sync.Mutex
	models   map[string]bool
	families map[string]*family
}

func newMetrics() *metrics {
	m := &metrics{models: map[string]bool{}, families: map[string]*family{}}
	for _, f := range []family{
		{name: "chats_total", kind: "counter", help: "Chats that have ended, by model and outcome."},
		{name: "tokens_total", kind: "counter", help: "Tokens, by model and kind. Cached ones are part of the input."},
		{name: "refusals_total", kind: "counter", help: "Requests refused for their key, a limit or a failed database."},
		{name: "unrecorded_chats_total", kind: "counter", help: "Chats whose usage could not be stored."},
		{name: "first_token_seconds", kind: "histogram", help: "Time from a request to its first text."},
		{name: "chat_seconds", kind: "histogram", help: "Time from a request to the end of its reply."},
		{name: "open_chats", kind: "gauge", help: "Chats that are being served."},
	} {
		f.values = map[string]float64{}
		m.families[f.name] = &f
	}
	m.families["unrecorded_chats_total"].add("", 0)
	m.families["open_chats"].add("", 0)
	return m
}

func label(name, value string) string {
	return name + `="` + strings.ReplaceAll(strings.ReplaceAll(value, `\`, `\\`), `"`, `\"`) + `"`
}

func (m *metrics) refused(code string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.families["refusals_total"].add("{"+label("code", code)+"}", 1)
}

func (m *metrics) ended(chat gateway.Chat, recorded bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	name := modelLabel(chat)
	if !m.models[name] && len(m.models) >= mostModels {
		name = "other"
	}
	m.models[name] = true
	model := label("model", name)
	m.families["chats_total"].add("{"+model+","+label("outcome", chat.Outcome)+"}", 1)
	for kind, count := range map[string]int{"input": chat.Usage.Input, "output": chat.Usage.Output, "cached": chat.Usage.Cached} {
		m.families["tokens_total"].add("{"+model+","+label("kind", kind)+"}", float64(tokens(count)))
	}
	if m.families["chat_seconds"].observe(model, chat.Duration); chat.FirstToken > 0 {
		m.families["first_token_seconds"].observe(model, chat.FirstToken)
	}
	if !recorded {
		m.families["unrecorded_chats_total"].add("", 1)
	}
}

func (m *metrics) text(openChats int) (text []byte) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.families["open_chats"].values[""] = float64(openChats)
	for _, name := range slices.Sorted(maps.Keys(m.families)) {
		f := m.families[name]
		text = fmt.Appendf(text, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", metricPrefix+name, f.help, f.kind)
		for _, series := range f.order {
			text = fmt.Appendf(text, "%s%s %g\n", metricPrefix+name, series, f.values[series])
		}
	}
	return text
}

// Metrics serves Prometheus's text format to anyone who may chat.
func (t *Team) Metrics(openChats func() int) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, err := t.Find(r.Context(), gateway.BearerToken(r))
		if failure, refused := errors.AsType[*gateway.Failure](err); refused {
			http.Error(w, failure.Code, failure.Status)
			return
		}
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		_, _ = w.Write(t.metrics.text(openChats())) // the client has gone
	})
}
