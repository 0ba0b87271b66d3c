package llm

import "sync"

// Together these bound what a client keeps, whatever names and replies it meets.
const (
	mostRecent = 512
	maxOpaque  = 128 << 10
)

// recent is a map that keeps at least the mostRecent keys that were last used, and at most twice as many.
type recent[V any] struct {
	mutex      sync.Mutex
	young, old map[string]V
}

func newRecent[V any]() *recent[V] { return &recent[V]{young: map[string]V{}} }

func (r *recent[V]) put(key string, value V) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.keep(key, value)
}

func (r *recent[V]) get(key string) (V, bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	value, found := r.young[key]
	if !found {
		if value, found = r.old[key]; found {
			r.keep(key, value)
		}
	}
	return value, found
}

func (r *recent[V]) keep(key string, value V) {
	if len(r.young) >= mostRecent {
		r.young, r.old = map[string]V{}, r.young
	}
	r.young[key] = value
}
