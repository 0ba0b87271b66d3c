package mapped

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func FuzzDamagedFile(f *testing.F) {
	f.Add("a,,bc", uint16(0), []byte{}, uint16(0))
	f.Add("a,b", uint16(64), []byte{0xff, 0xff}, uint16(0))
	f.Add("a", uint16(7), []byte{0x80}, uint16(3))
	path := filepath.Join(f.TempDir(), "file")
	f.Fuzz(func(t *testing.T, list string, at uint16, damage []byte, lost uint16) {
		var saved, opened Strings
		for text := range strings.SplitSeq(list, ",") {
			saved.Append(text)
		}
		if err := Save(path, saved.Columns()); err != nil {
			t.Fatal(err)
		}
		sound, _ := os.ReadFile(path)
		data := slices.Clone(sound)
		copy(data[int(at)%len(data):], damage[:min(len(damage), 4)]) // as much as a CRC is sure to see
		if data = data[:len(data)-int(lost)%len(data)]; os.WriteFile(path, data, 0o600) != nil {
			t.Fatal("cannot write", path)
		}
		var texts []string
		err := Guard(ErrDamaged, func() error {
			file, err := Open(path, opened.Columns())
			if err != nil {
				return err
			}
			defer file.Close()
			for i := range opened.Len() {
				texts = append(texts, strings.Clone(opened.At(i)))
			}
			if !file.Sound() {
				return ErrDamaged
			}
			return nil
		})
		if intact := bytes.Equal(data, sound); intact && strings.Join(texts, ",") != list || intact == errors.Is(err, ErrDamaged) {
			t.Errorf("got %q, %v", texts, err)
		}
	})
}
