package dbfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/ncruces/go-sqlite3"
)

// Erase leaves nothing that was deleted in the file or its log.
//
// secure_delete zeroes deleted rows and free pages, but misses the copies that
// rebalancing leaves in the unused middle of a page. VACUUM drops those, and gives
// space back, but writes everything three times and needs twice the file's room. So
// a large file that has little space to give back is swept where it lies instead.
func (f *File) Erase() error {
	const large, tooLarge = 64 << 20, 64 << 30 // see gapOf
	var size, free int64
	err := f.DB.Read(func() error {
		page := f.DB.Int("PRAGMA page_size")
		size, free = page*f.DB.Int("PRAGMA page_count"), page*f.DB.Int("PRAGMA freelist_count")
		return nil
	})
	if err == nil && size >= large && size < tooLarge && free < size/4 {
		err = f.sweep()
	} else if err == nil {
		err = f.vacuum()
	}
	if err != nil {
		return fmt.Errorf("removed text is hidden but not yet erased, because %w; to finish, run: nacre maintain", f.explain(err))
	}
	return nil
}

func (f *File) vacuum() error {
	if err := f.DB.Conn.Exec("PRAGMA temp_store = FILE; VACUUM"); err != nil { // its copy may not fit in memory
		return err
	}
	return f.emptyLog()
}

func (f *File) emptyLog() error {
	_, _, err := f.DB.WALCheckpoint("", sqlite3.CHECKPOINT_TRUNCATE)
	return err
}

// sweep works while the log is empty and it holds the write lock, when nothing else
// writes to the file. It changes only bytes that SQLite never reads, so readers
// carry on, and a crash at any point harms nothing.
func (f *File) sweep() error {
	const tries = 100
	for range tries {
		if err := f.emptyLog(); err != nil {
			return err
		}
		swept := false
		err := f.DB.Write(func() error {
			log, err := os.Stat(f.spec.Path + "-wal")
			if swept = err == nil && log.Size() == 0; !swept {
				return err // another writer got in between
			}
			if err := zeroGaps(f.spec.Path, int(f.DB.Int("PRAGMA page_size"))); err != nil {
				return err
			}
			// No connection may write back a page that it cached before. A commit makes the others drop theirs.
			return f.DB.Conn.Exec(fmt.Sprintf("PRAGMA shrink_memory; PRAGMA user_version = %d", f.version()))
		})
		if err != nil || swept {
			return err
		}
	}
	return sqlite3.BUSY
}

func zeroGaps(path string, pageSize int) error {
	const (
		lockPage = 1 << 30 // the offset of a page that holds only locks, and that Windows will not read
		pages    = 256
	)
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	buffer, zeroes := make([]byte, pages*pageSize), make([]byte, pageSize)
	for offset := int64(0); ; offset += int64(len(buffer)) {
		skip := 0
		if offset == 0 || offset == lockPage { // the first page holds the file's header and the schema
			skip = pageSize
		}
		end, err := file.ReadAt(buffer[skip:], offset+int64(skip))
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		for page := skip; page+pageSize <= skip+end; page += pageSize {
			from, to := gapOf(buffer[page : page+pageSize])
			if gap := zeroes[from:to]; !bytes.Equal(buffer[page+from:page+to], gap) {
				if _, err := file.WriteAt(gap, offset+int64(page+from)); err != nil {
					return err
				}
			}
		}
		if err != nil {
			return file.Sync()
		}
	}
}

// gapOf gives the unallocated region of a b-tree page, between its cell pointers
// and its cells (https://sqlite.org/fileformat.html#b_tree_pages). Overflow and
// free-list pages start with a page number, whose first byte is zero in a file
// of less than 64 GB. Our files have no pointer maps.
func gapOf(page []byte) (from, to int) {
	switch page[0] {
	case 2, 5: // interior
		from = 12
	case 10, 13: // leaf
		from = 8
	default:
		return 0, 0
	}
	from, to = from+2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	if from > to || to > len(page) {
		return 0, 0
	}
	return from, to
}
