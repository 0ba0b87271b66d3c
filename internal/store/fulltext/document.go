package fulltext

import (
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"nacre/internal/scrub"
)

// chunkSize weighs compression against what showing one line must unpack.
const chunkSize = 16 << 10

var (
	packer = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<16)) // the options are valid
		return encoder
	})
	unpacker = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(1<<31)) // the options are valid
		return decoder
	})
)

// Document is text made ready for [Table.Put], which is work to do before taking a lock.
type Document struct {
	Lines, Bytes int
	Packed       int     // the bytes once compressed
	chunks       []chunk // their text is compressed
	words        string
}

// Prepare joins parts, cuts them into chunks of whole lines, and compresses them.
func Prepare(parts ...scrub.Text) Document {
	var joined strings.Builder
	for _, part := range parts {
		joined.WriteString(part.String())
	}
	text := joined.String()
	document := Document{Bytes: len(text)}
	words, word := make([]byte, 0, len(text)+1), 0
	for text != "" {
		end := len(text)
		if newline := strings.IndexByte(text[min(chunkSize, end):], '\n'); newline >= 0 {
			end = chunkSize + newline + 1
		}
		packed := packer().EncodeAll([]byte(text[:end]), nil)
		document.chunks = append(document.chunks, chunk{document.Lines + 1, word, string(packed)})
		document.Packed += len(packed)
		var count int
		words, count = appendWords(words, text[:end])
		word, document.Lines, text = word+count, document.Lines+CountLines(text[:end]), text[end:]
	}
	document.words = string(words)
	return document
}
