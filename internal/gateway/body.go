package gateway

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
)

// meteredBody counts a request's bytes, as they come, against its own limit and that of all open chats.
type meteredBody struct {
	*exchange
	size int64
}

func (b *meteredBody) Read(into []byte) (int, error) {
	count, err := b.request.Body.Read(into)
	b.size += int64(count)
	switch all := b.bodyBytes.Add(int64(count)); {
	case max(b.size, b.request.ContentLength) > b.Limits.Body:
		if b.request.ContentLength <= 2*b.Limits.Body { // a client that is cut off while it sends may never read why
			_, _ = io.CopyN(io.Discard, b.request.Body, 2*b.Limits.Body)
		}
		return 0, tooLarge(fmt.Sprintf("%d MB", b.Limits.Body>>20))
	case all > b.Limits.Bodies:
		return 0, overloaded(fmt.Sprintf("%d MB of open conversations", b.Limits.Bodies>>20))
	case err != nil && !errors.Is(err, io.EOF):
		return 0, invalid("the body broke off, or took over %s to arrive", b.Limits.Request)
	}
	return count, err
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (b *meteredBody) parse() (*chatRequest, error) {
	body := buffers.Get().(*bytes.Buffer)
	defer func() {
		if body.Reset(); body.Cap() <= 256<<10 {
			buffers.Put(body)
		}
	}()
	if _, err := body.ReadFrom(b); err != nil {
		return nil, err
	}
	return parseChat(body.Bytes())
}
