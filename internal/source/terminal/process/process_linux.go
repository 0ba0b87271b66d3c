package process

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

func path(pid int, name string) string { return fmt.Sprintf("/proc/%d/%s", pid, name) }

// Find gives a process, unless it has ended.
func Find(pid int) (Process, bool) {
	data, _ := os.ReadFile(path(pid, "stat"))
	return parseStat(pid, string(data))
}

// statFields gives those after the name, which is in brackets and may hold anything.
func statFields(stat string) []string {
	return strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
}

// Uncollected gives the exit status of a process that has exited, while its parent has not asked for it.
func Uncollected(pid int) (status int, ok bool) {
	data, _ := os.ReadFile(path(pid, "stat"))
	fields := statFields(string(data))
	ours := unix.Kill(pid, 0) == nil // another user's status reads as zero; signal 0 only asks
	if len(fields) < 50 || fields[0] != "Z" || !ours {
		return 0, false
	}
	code, err := strconv.Atoi(fields[49])
	return unix.WaitStatus(code).ExitStatus(), err == nil && unix.WaitStatus(code).Exited()
}

func parseStat(pid int, stat string) (Process, bool) {
	fields := statFields(stat)
	if len(fields) < 20 || fields[0] == "Z" {
		return Process{}, false
	}
	number := func(i int) int { n, _ := strconv.Atoi(fields[i]); return n }
	return Process{Pid: pid, Parent: number(1), Group: number(2), Foreground: number(5), Born: fields[19]}, true
}

// Started is when the process began.
func (p Process) Started() time.Time {
	var uptime unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) // every Linux has this clock
	ticks, _ := strconv.ParseInt(p.Born, 10, 64)
	return time.Now().Add(time.Duration(ticks)*10*time.Millisecond - time.Duration(uptime.Nano()))
}

// All lists the processes.
func All() []Process {
	entries, _ := os.ReadDir("/proc")
	var all []Process
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := Find(pid); ok {
				all = append(all, p)
			}
		}
	}
	return all
}

// StartOf tells how a process was started, as far as we may know.
func StartOf(pid int) Start {
	list := func(name string) []string {
		if data, _ := os.ReadFile(path(pid, name)); len(data) > 0 {
			return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
		}
		return nil
	}
	program, _ := os.Readlink(path(pid, "exe"))
	return Start{program, list("cmdline"), list("environ")}
}

// Ports gives the TCP ports that any of the processes listens on.
func Ports(family []Process) []int {
	sockets := map[string]bool{}
	for _, p := range family {
		descriptors, _ := os.ReadDir(path(p.Pid, "fd"))
		for _, descriptor := range descriptors {
			target, _ := os.Readlink(path(p.Pid, "fd/"+descriptor.Name()))
			if inode, ok := strings.CutPrefix(target, "socket:["); ok {
				sockets[strings.TrimSuffix(inode, "]")] = true
			}
		}
	}
	if len(sockets) == 0 {
		return nil
	}
	var ports []int
	for _, table := range []string{"net/tcp", "net/tcp6"} {
		data, _ := os.ReadFile(path(family[0].Pid, table))
		ports = append(ports, listeningPorts(string(data), sockets)...)
	}
	return sorted(ports)
}

func listeningPorts(table string, sockets map[string]bool) (ports []int) {
	const listening = "0A"
	for line := range strings.Lines(table) {
		if fields := strings.Fields(line); len(fields) > 9 && fields[3] == listening && sockets[fields[9]] {
			_, hex, _ := strings.Cut(fields[1], ":")
			if port, err := strconv.ParseUint(hex, 16, 16); err == nil && port > 0 {
				ports = append(ports, int(port))
			}
		}
	}
	return ports
}
