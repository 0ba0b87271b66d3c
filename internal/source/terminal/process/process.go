// Package process looks at running processes: what they are, where, and which
// ports they listen on. It never signals one.
package process

import "slices"

// Process is one that is running.
type Process struct {
	Pid, Parent int
	Group       int
	Foreground  int    // the group that its terminal is serving
	Born        string // tells it from a later process with the same Pid
}

// Start is how a process was started.
type Start struct {
	Program string // an absolute path
	Args    []string
	Env     []string // empty where the system does not tell
}

// Family gives the process pid and its descendants among all, parents first.
func Family(all []Process, pid int) []Process {
	var family []Process
	if i := slices.IndexFunc(all, func(p Process) bool { return p.Pid == pid }); i >= 0 {
		family = append(family, all[i])
	}
	for i := 0; i < len(family) && len(family) <= len(all); i++ {
		for _, p := range all {
			if p.Parent == family[i].Pid && p.Pid != p.Parent {
				family = append(family, p)
			}
		}
	}
	return family
}

func sorted(ports []int) []int {
	slices.Sort(ports)
	return slices.Compact(ports)
}
