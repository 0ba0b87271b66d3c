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
	chunks, words := cut(text)
	document := Document{Lines: CountLines(text), Bytes: len(text), chunks: chunks, words: string(words)}
	for i := range chunks {
		chunks[i].text = string(packer().EncodeAll([]byte(chunks[i].text), nil))
		document.Packed += len(chunks[i].text)
	}
	return document
}

// cut gives a text's chunks, and its words as appendWords writes them.
func cut(text string) (chunks []chunk, words []byte) {
	words = make([]byte, 0, len(text)+2)
	for line, word := 1, 0; text != ""; {
		end := len(text)
		if newline := strings.IndexByte(text[min(chunkSize, end):], '\n'); newline >= 0 {
			end = chunkSize + newline + 1
		}
		chunks = append(chunks, chunk{line, word, text[:end]})
		var count int
		words, count = appendWords(words, text[:end])
		line, word, text = line+CountLines(text[:end]), word+count, text[end:]
	}
	return chunks, words
}
