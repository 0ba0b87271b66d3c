package process

import (
	"encoding/binary"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

func from(info *unix.KinfoProc) (Process, bool) {
	const zombie = 5
	return Process{
		Pid: int(info.Proc.P_pid), Parent: int(info.Eproc.Ppid), Group: int(info.Eproc.Pgid),
		Foreground: int(info.Eproc.Tpgid), Born: fmt.Sprint(info.Proc.P_starttime.Nano()),
	}, info.Proc.P_pid != 0 && info.Proc.P_stat != zombie
}

// Find gives a process, unless it has ended.
func Find(pid int) (Process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Process{}, false
	}
	return from(info)
}

// Started is when the process began.
func (p Process) Started() time.Time {
	nanoseconds, _ := strconv.ParseInt(p.Born, 10, 64)
	return time.Unix(0, nanoseconds)
}

// All lists the processes.
func All() []Process {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var all []Process
	for i := range infos {
		if p, ok := from(&infos[i]); ok {
			all = append(all, p)
		}
	}
	return all
}

// StartOf tells how a process was started, as far as we may know.
func StartOf(pid int) Start {
	// The count of arguments, the program, padding, the arguments, the environment, an empty string.
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	if len(data) < 4 {
		return Start{}
	}
	count := int(binary.NativeEndian.Uint32(data))
	program, rest, _ := strings.Cut(string(data[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	if len(words) < count {
		return Start{}
	}
	env := words[count:]
	return Start{program, words[:count], env[:max(slices.Index(env, ""), 0)]}
}

// Ports gives the TCP ports that any of the processes listens on.
func Ports(family []Process) []int {
	if len(family) == 0 {
		return nil
	}
	var pids []string
	for _, p := range family {
		pids = append(pids, strconv.Itoa(p.Pid))
	}
	// It fails when it finds nothing.
	out, _ := exec.Command("/usr/sbin/lsof", "-nP", "-Fn", "-a", "-iTCP", "-sTCP:LISTEN", "-p", strings.Join(pids, ",")).Output()
	var ports []int
	for _, field := range strings.Fields(string(out)) {
		if port, err := strconv.Atoi(field[strings.LastIndexByte(field, ':')+1:]); err == nil {
			ports = append(ports, port)
		}
	}
	return sorted(ports)
}

// Uncollected knows no exit status on this system.
func Uncollected(int) (status int, ok bool) { return 0, false }
