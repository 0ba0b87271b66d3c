// Package mapped saves arrays in this machine's byte order, and uses them where they are mapped.
package mapped

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"unsafe"

	"github.com/edsrzf/mmap-go"

	"nacre/internal/safefile"
)

// line is a cache line. Vector instructions take twice as long over arrays that straddle them.
const line = 64

// Column is one array of a file.
type Column struct {
	bytes func() []byte
	adopt func([]byte)
}

// Of makes a column of an array whose elements hold no pointers.
func Of[T any](array *[]T) Column {
	return Column{
		bytes: func() []byte { return Cast[byte](*array) },
		adopt: func(data []byte) { *array = Cast[T](data) },
	}
}

// Cast gives the same memory as an array of another type.
func Cast[To, From any](array []From) []To {
	size := len(array) * int(unsafe.Sizeof(*new(From)))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(array))), size/int(unsafe.Sizeof(*new(To))))
}

// Save replaces a file with each column's length and bytes, and then a checksum of it all.
func Save(path string, columns []Column) error {
	return safefile.WriteWith(path, func(file *os.File) error {
		sum := crc32.NewIEEE()
		out := bufio.NewWriter(io.MultiWriter(file, sum))
		for _, column := range columns {
			data := column.bytes()
			for _, part := range [][]byte{binary.NativeEndian.AppendUint64(nil, uint64(len(data))), data} {
				_, _ = out.Write(part) // Flush reports any failure
				_, _ = out.Write(make([]byte, -len(part)&(line-1)))
			}
		}
		return cmp.Or(out.Flush(), binary.Write(file, binary.NativeEndian, sum.Sum32()), file.Sync())
	})
}

// ErrDamaged means that a file does not hold the columns.
var ErrDamaged = errors.New("the file is damaged")

// File is a mapped file. The zero value is closed.
type File struct {
	Bytes mmap.MMap
	path  string
	info  os.FileInfo
}

// Map maps a whole file for reading.
func Map(path string) (File, error) {
	file, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return File{}, err
	}
	if info.Size() == 0 {
		return File{}, ErrDamaged
	}
	mapping, err := mmap.Map(file, mmap.RDONLY, 0)
	return File{mapping, path, info}, err
}

// Open points the columns into a file that Save wrote. They are read-only, and valid until Close.
func Open(path string, columns []Column) (File, error) {
	f, err := Map(path)
	if err != nil {
		return File{}, err
	}
	rest := []byte(f.Bytes)
	for _, column := range columns {
		if len(rest) < line || binary.NativeEndian.Uint64(rest) > uint64(len(rest)-line)&^(line-1) {
			f.Close()
			return File{}, ErrDamaged
		}
		size := int(binary.NativeEndian.Uint64(rest))
		column.adopt(rest[line : line+size])
		rest = rest[line+size+(-size&(line-1)):]
	}
	if len(rest) != crc32.Size {
		f.Close()
		return File{}, ErrDamaged
	}
	return f, nil
}

// Checksum is the one that Save wrote, which makes it a name for the content.
func (f *File) Checksum() uint32 {
	return binary.NativeEndian.Uint32(f.Bytes[len(f.Bytes)-crc32.Size:])
}

// Sound reads every byte, which is too slow for a search to do.
func (f *File) Sound() bool {
	return crc32.ChecksumIEEE(f.Bytes[:len(f.Bytes)-crc32.Size]) == f.Checksum()
}

// Current reports whether the path still names the file that is mapped, at the same size.
func (f *File) Current() bool {
	now, err := os.Stat(f.path)
	return err == nil && os.SameFile(now, f.info) && now.Size() == f.info.Size()
}

// Close unmaps the file.
func (f *File) Close() {
	if f.Bytes != nil {
		_ = f.Bytes.Unmap()
	}
	*f = File{}
}

// Guard runs work that reads mapped files, where damage shows as an offset out of range or a fault. Either gives damaged.
func Guard(damaged error, work func() error) error {
	return GuardIf(func() bool { return true }, damaged, work)
}

// GuardIf lets the panic go on unless a check of the files confirms the damage.
func GuardIf(confirm func() bool, damaged error, work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		fault := recover()
		if cause, ok := fault.(runtime.Error); ok && confirm() {
			err = fmt.Errorf("%w (%w)", damaged, cause)
		} else if fault != nil {
			panic(fault)
		}
	}()
	return work()
}
