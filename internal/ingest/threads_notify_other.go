//go:build !linux

package ingest

// notifier is Linux's alone: kqueue would hold every transcript open.
type notifier struct{}

func newNotifier() *notifier                             { return nil }
func (*notifier) close()                                 {}
func (*notifier) watch(string)                           {}
func (*notifier) failed() bool                           { return false }
func (*notifier) drain() (paths []string, complete bool) { return nil, false }
