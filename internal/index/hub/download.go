package hub

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"nacre/internal/safefile"
)

// Progress hears how many bytes have come. The total is negative if it is unknown.
type Progress func(done, total int)

var (
	errNotFound = errors.New("404 Not Found")
	errStalled  = errors.New("the server stopped sending")
)

// Download saves a URL as a file, whole or not at all.
func Download(ctx context.Context, address, path string, progress Progress) error {
	return download(ctx, address, "", func(http.Header) string { return path }, progress)
}

// download asks place where the file goes, given the headers from before any redirect to another host.
func download(ctx context.Context, address, token string, place func(http.Header) string, progress Progress) error {
	seconds, _ := strconv.Atoi(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT"))
	patience := time.Duration(cmp.Or(max(seconds, 0), 30)) * time.Second
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(patience, func() { cancel(errStalled) })
	defer watchdog.Stop()

	response, headers, err := get(ctx, address, token)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer response.Body.Close()
	return safefile.WriteWith(place(headers), func(file *os.File) error {
		digest := sha256.New()
		count := &counter{heard: func(done int) {
			watchdog.Reset(patience)
			progress(done, int(response.ContentLength))
		}}
		if _, err := io.Copy(io.MultiWriter(file, digest, count), response.Body); err != nil {
			return fmt.Errorf("the download was cut short: %w", cmp.Or(context.Cause(ctx), err))
		}
		// The hub tags a large file with its SHA-256.
		tag := strings.Trim(cmp.Or(headers.Get("X-Linked-Etag"), headers.Get("Etag")), `"`)
		if headers.Get(commitHeader) != "" && len(tag) == 2*sha256.Size && tag != hex.EncodeToString(digest.Sum(nil)) {
			return errors.New("the download does not have the checksum that the hub gave")
		}
		return file.Sync()
	})
}

func get(ctx context.Context, address, token string) (*http.Response, http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, nil, errors.New("the address is not a URL")
	}
	request.Header.Set("User-Agent", "nacre")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token) // net/http drops it on a redirect to another domain
	}
	response, err := http.DefaultClient.Do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return nil, nil, wrapped.Err // without a signed URL
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		if response.StatusCode == http.StatusNotFound {
			return nil, nil, errNotFound
		}
		return nil, nil, errors.New(strconv.Itoa(response.StatusCode) + " " + http.StatusText(response.StatusCode))
	}
	for earlier := response; earlier != nil; earlier = earlier.Request.Response {
		if earlier.Header.Get(commitHeader) != "" {
			return response, earlier.Header, nil
		}
	}
	return response, response.Header, nil
}

type counter struct {
	done  int
	heard func(done int)
}

func (c *counter) Write(data []byte) (int, error) {
	c.done += len(data)
	c.heard(c.done)
	return len(data), nil
}
