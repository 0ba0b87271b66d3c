package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// describe says what was measured, and on what.
func (b *bench) describe(o options) string {
	commit, _ := exec.Command("git", "describe", "--always", "--dirty").Output()
	versions := []string{"nacre " + cmp.Or(strings.TrimSpace(string(commit)), "from source")}
	for _, c := range b.those(func(c *contender) bool { return c.name != ours }) {
		versions = append(versions, c.program+" "+b.versionOf(c.path))
	}
	for _, sh := range b.shells {
		versions = append(versions, sh.name+" "+b.versionOf(sh.path))
	}
	machine := fmt.Sprintf("%s/%s, %d cores of %s", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(),
		cmp.Or(procField("/proc/cpuinfo", "model name"), "an unknown processor"))
	if memory, ok := procMegabytes("/proc/meminfo", "MemTotal"); ok {
		machine += fmt.Sprintf(", %.0f GB of memory", memory/1000)
	}
	if load, err := os.ReadFile("/proc/loadavg"); err == nil {
		machine += ", load " + strings.Fields(string(load))[0] + " at the start"
	}
	source := fmt.Sprintf("generated with seed %d", o.seed)
	if o.history != "" {
		source = "a given zsh file"
	}
	return fmt.Sprintf("- Date: %s\n- Machine: %s\n- Versions: %s, %s\n- History: %s\n",
		time.Now().Format(time.DateOnly), machine, strings.Join(slices.Compact(versions), ", "), runtime.Version(), source)
}

// versionOf gives the number in what a program prints for --version.
func (b *bench) versionOf(path string) string {
	h, err := b.newHome(&contender{path: path})
	if err != nil {
		return "(version unknown)"
	}
	out, _ := h.run("--version")
	if number := regexp.MustCompile(`\d+\.\d+[\w.+-]*`).FindString(out); number != "" {
		return number
	}
	return "(version unknown)"
}

// procField reads a "name: value" line of a file that only Linux has.
func procField(path, name string) string {
	data, _ := os.ReadFile(path)
	for line := range strings.Lines(string(data)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func procMegabytes(path, name string) (float64, bool) {
	kibibytes, err := strconv.ParseFloat(strings.TrimSuffix(procField(path, name), " kB"), 64)
	return kibibytes * 1024 / 1e6, err == nil
}

// memoryOf reads a field of a process's status, such as VmHWM, in megabytes.
func memoryOf(pid int, name string) (float64, bool) {
	return procMegabytes(fmt.Sprintf("/proc/%d/status", pid), name)
}
