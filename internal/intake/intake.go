// Package intake bounds HTTP requests: how often they come, and the memory that their bodies take together.
package intake

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/zstd"
)

const (
	// bodiesAtOnce is how many bodies of the largest size a gate has room for.
	bodiesAtOnce = 4
	// freeBytes of each request take no room, so that large requests do not keep out small ones.
	freeBytes   = 64 << 10
	bodyTimeout = 2 * time.Minute
)

// A Gate admits request bodies. It is safe for concurrent use.
type Gate struct {
	// MaxBody limits one body in bytes, both as it is sent and decompressed.
	MaxBody int64

	taken atomic.Int64
}

// A Body is a request's, and takes up room at its gate until it is released.
type Body struct {
	// Sent is the body as it came.
	Sent []byte

	gate     *Gate
	encoding string
	size     int64 // of the buffers made for it
}

var (
	errTooLarge = errors.New("the body is larger than the limit")
	errBusy     = errors.New("too many large requests are under way; try again")
)

// Status returns the HTTP status for a failure to read or use a body.
func Status(err error) int {
	switch {
	case errors.Is(err, errTooLarge):
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, errBusy):
		return http.StatusServiceUnavailable
	case errors.Is(err, os.ErrDeadlineExceeded):
		return http.StatusRequestTimeout
	}
	return http.StatusBadRequest
}

// Distrust has a request's connection closed after the answer, unless its body is
// read. The server would otherwise wait for the body before it sends a refusal.
func Distrust(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength != 0 {
		w.Header().Set("Connection", "close")
	}
}

// Read reads the body of a request whose sender is known. Release the body, also after an error.
func (g *Gate) Read(w http.ResponseWriter, r *http.Request) (*Body, error) {
	b := &Body{gate: g, encoding: strings.ToLower(r.Header.Get("Content-Encoding"))}
	if r.ContentLength == 0 {
		return b, nil
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTimeout)) // Else the server's holds.
	var err error
	if b.Sent, err = b.readAll(r.Body, r.ContentLength); errors.Is(err, os.ErrDeadlineExceeded) {
		return b, fmt.Errorf("the body did not arrive within %v: %w", bodyTimeout, os.ErrDeadlineExceeded)
	} else if err != nil {
		return b, fmt.Errorf("cannot read the request: %w", err)
	}
	w.Header().Del("Connection")
	return b, nil
}

// Plain returns the body with its Content-Encoding undone.
func (b *Body) Plain() ([]byte, error) {
	var reader io.ReadCloser
	var err error
	switch b.encoding {
	case "", "identity":
		return b.Sent, nil
	case "gzip":
		reader, err = gzip.NewReader(bytes.NewReader(b.Sent))
	case "zstd":
		reader, err = b.openZstd()
	default:
		return nil, fmt.Errorf("cannot read a body in the encoding %.20q; send it plain, or in gzip or zstd", b.encoding)
	}
	var plain []byte
	if err == nil {
		defer reader.Close()
		plain, err = b.readAll(reader, -1)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot decompress the request: %w", err)
	}
	return plain, nil
}

func (b *Body) openZstd() (io.ReadCloser, error) {
	const maxWindow = 8 << 20 // as RFC 9659 sets it for HTTP
	decoder, err := zstd.NewReader(bytes.NewReader(b.Sent), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

// readAll takes room before it makes each buffer. A negative length is unknown.
func (b *Body) readAll(reader io.Reader, length int64) ([]byte, error) {
	limit := b.gate.MaxBody
	if length < 0 {
		length = min(freeBytes/4, limit)
	}
	var text []byte
	for length <= limit {
		// The spare byte shows whether there is more.
		if !b.resize(length + 1 - int64(cap(text))) {
			return nil, errBusy
		}
		text = append(make([]byte, 0, length+1), text...)
		for len(text) < cap(text) {
			n, err := reader.Read(text[len(text):cap(text)])
			if text = text[:len(text)+n]; errors.Is(err, io.EOF) && int64(len(text)) <= limit {
				return text, nil
			} else if err != nil && !errors.Is(err, io.EOF) {
				return nil, err
			}
		}
		length = max(min(2*length, limit), length+1)
	}
	return nil, fmt.Errorf("%w of %d MiB", errTooLarge, limit>>20)
}

// resize changes the room that the body takes, unless the gate has too little.
func (b *Body) resize(by int64) bool {
	more := max(b.size+by-freeBytes, 0) - max(b.size-freeBytes, 0)
	if taken := b.gate.taken.Add(more); more > 0 && taken > bodiesAtOnce*b.gate.MaxBody {
		b.gate.taken.Add(-more)
		return false
	}
	b.size += by
	return true
}

// Release gives the body's room back.
func (b *Body) Release() { b.resize(-b.size) }
