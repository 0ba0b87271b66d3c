package project

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
)

// tracked is the sorted paths that git expects in a worktree.
type tracked []string

// parseIndex reads versions 2 to 4 of git's index, with SHA-1 ids, as far as it makes sense.
func parseIndex(index []byte) (paths tracked) {
	const header, beforeFlags, extended, skipWorktree, longestName = 12, 60, 0x4000, 0x4000, 0xfff
	if len(index) < header || string(index[:4]) != "DIRC" {
		return nil
	}
	version, count, rest, path := binary.BigEndian.Uint32(index[4:]), binary.BigEndian.Uint32(index[8:]), index[header:], ""
	for ; count > 0 && len(rest) > beforeFlags+4; count-- {
		flags, at, absent := binary.BigEndian.Uint16(rest[beforeFlags:]), beforeFlags+2, false
		if flags&extended != 0 {
			absent, at = binary.BigEndian.Uint16(rest[at:])&skipWorktree != 0, at+2
		}
		dropped := len(path)
		if version == 4 { // a path starts as the last one did, but for this many bytes
			for dropped = 0; at < len(rest)-1 && rest[at] >= 0x80 && dropped <= len(path); at++ {
				dropped = (dropped + int(rest[at]&0x7f) + 1) << 7
			}
			dropped, at = dropped+int(rest[at]), at+1
		}
		name, _, ended := bytes.Cut(rest[at:], []byte{0})
		if !ended || dropped > len(path) {
			break
		}
		if path = path[:len(path)-dropped] + string(name); path == "" || len(path) != int(flags&longestName) {
			break
		}
		if !absent {
			paths = append(paths, path)
		}
		if at += len(name) + 1; version < 4 {
			at = (at + 7) &^ 7
		}
		rest = rest[min(at, len(rest)):]
	}
	return paths
}

// missing lists the tracked files and directories that a directory lacks, given the names in it.
func (t tracked) missing(dir string, names []string) (gone []string) {
	names = slices.Sorted(slices.Values(names))
	first, _ := slices.BinarySearch(t, dir)
	for _, path := range t[first:] {
		below, within := strings.CutPrefix(path, dir)
		if !within {
			break
		}
		base, _, _ := strings.Cut(below, "/")
		if _, there := slices.BinarySearch(names, base); !there {
			gone = append(gone, path[:min(len(dir)+len(base)+1, len(path))])
		}
	}
	return slices.Compact(gone)
}
