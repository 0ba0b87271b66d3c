package meaning

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/tphakala/simd/f32"
	"github.com/tphakala/simd/i8"

	"nacre/internal/config"
	"nacre/internal/index/mapped"
	"nacre/internal/safefile"
)

// vectors is a vector file: a header, then a record for each slot. Records are written
// in place, in any order and by any process, since each says what it is the vector of:
//
//	header  dimensions (4)  unrelated (4)  checksum (4)  padding (4)
//	record  key (8)  scale (4)  checksum (4)  a signed byte for each dimension
type vectors struct {
	mapped.File
	path       string
	dimensions int
	unrelated  float32 // the cosine that the model gives texts with nothing in common
}

const (
	vectorsFormat = "vectors-1-"
	headerSize    = 16
	prefixSize    = 16
)

var native = binary.NativeEndian

// vectorsPath depends on the model's content, or on the name of a server's.
func (ix *Index) vectorsPath() string {
	model := digest(ix.settings.ServerModel)
	if ix.model != nil {
		model = digest(ix.model.Checksum(), len(ix.model.Bytes))
	}
	return derived(ix.dirs, fmt.Sprintf("%s%016x-%s", vectorsFormat, model, ix.words.generation))
}

func (ix *Index) openVectors() {
	if path := ix.vectorsPath(); ix.vectors == nil || ix.vectors.path != path || !ix.vectors.Current() {
		ix.closeVectors()
		ix.vectors = openVectors(path)
	}
}

func (ix *Index) closeVectors() {
	if ix.vectors != nil {
		ix.vectors.Close()
		ix.vectors = nil
	}
}

// openVectors gives nil if there is no sound file.
func openVectors(path string) *vectors {
	file, err := mapped.Map(path)
	if header := file.Bytes; err == nil && len(header) >= headerSize && crc32.ChecksumIEEE(header[:8]) == native.Uint32(header[8:]) {
		return &vectors{file, path, int(native.Uint32(header)), math.Float32frombits(native.Uint32(header[4:]))}
	}
	file.Close()
	return nil
}

func vectorsHeader(dimensions int, unrelated float32) []byte {
	header := native.AppendUint32(native.AppendUint32(nil, uint32(dimensions)), math.Float32bits(unrelated))
	return native.AppendUint32(native.AppendUint32(header, crc32.ChecksumIEEE(header)), 0)
}

func (v *vectors) offset(slot int) int { return headerSize + slot*(prefixSize+v.dimensions) }

type record []byte

// record gives nil for a slot past the end.
func (v *vectors) record(slot int) record {
	if v == nil || v.offset(slot+1) > len(v.Bytes) {
		return nil
	}
	return record(v.Bytes[v.offset(slot):v.offset(slot+1)])
}

func (r record) has(key uint64) bool { return r != nil && native.Uint64(r) == key }
func (r record) scale() float32      { return math.Float32frombits(native.Uint32(r[8:])) }
func (r record) numbers() []int8     { return mapped.Cast[int8](r[prefixSize:]) }
func (r record) sound() bool         { return r.checksum() == native.Uint32(r[12:]) }

func (r record) checksum() uint32 {
	return crc32.Update(crc32.ChecksumIEEE(r[:12]), crc32.IEEETable, r[prefixSize:])
}

func newRecord(key uint64, vector []float32) record {
	r, scale := make(record, prefixSize+len(vector)), f32.MaxAbs(vector)/math.MaxInt8
	i8.Quantize(r.numbers(), vector, scale, 0)
	native.PutUint64(r, key)
	native.PutUint32(r[8:], math.Float32bits(scale))
	native.PutUint32(r[12:], r.checksum())
	return r
}

// carryVectors gives a new generation, for each model, the vectors that its commands had in older ones.
func carryVectors(dirs config.Dirs, to *words) error {
	byModel := map[string][]*vectors{}
	entries, _ := os.ReadDir(derived(dirs, "")) // the words file was just written there
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, vectorsFormat) {
			if old := openVectors(derived(dirs, name)); old != nil {
				defer old.Close()
				model := name[:strings.LastIndex(name, "-")+1]
				byModel[model] = append(byModel[model], old)
			}
		}
	}
	for model, olds := range byModel {
		if err := carry(olds, to.keys, filepath.Join(derived(dirs, ""), model+to.generation)); err != nil {
			return err
		}
	}
	return nil
}

func carry(olds []*vectors, keys []uint64, path string) error {
	byKey := make(map[uint64]record, len(keys))
	for _, old := range olds {
		for slot := 0; old.dimensions == olds[0].dimensions && old.record(slot) != nil; slot++ {
			if r := old.record(slot); r.sound() {
				byKey[native.Uint64(r)] = r
			}
		}
	}
	return safefile.WriteWith(path, func(file *os.File) error {
		out, empty := bufio.NewWriterSize(file, 1<<20), make(record, prefixSize+olds[0].dimensions)
		_, _ = out.Write(olds[0].Bytes[:headerSize]) // Flush reports any failure
		for _, key := range keys {
			if r := byKey[key]; r != nil {
				_, _ = out.Write(r)
			} else {
				_, _ = out.Write(empty)
			}
		}
		return cmp.Or(out.Flush(), file.Sync())
	})
}
