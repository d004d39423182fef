package intake

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"
)

const limit = 1 << 20

// send returns the body and the status that a server would answer with.
func send(t *testing.T, gate *Gate, text []byte, way string) (*Body, int) {
	t.Helper()
	var packed bytes.Buffer
	var packer io.WriteCloser
	r := httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(text))
	switch way {
	case "chunked":
		r = httptest.NewRequest(http.MethodPost, "/", iotest.DataErrReader(bytes.NewReader(text)))
	case "gzip":
		packer = gzip.NewWriter(&packed)
	case "zstd":
		packer, _ = zstd.NewWriter(&packed)
	}
	if packer != nil {
		_, _ = packer.Write(text)
		_ = packer.Close()
		r = httptest.NewRequest(http.MethodPost, "/", &packed)
		r.Header.Set("Content-Encoding", way)
	}
	body, err := gate.Read(httptest.NewRecorder(), r)
	var plain []byte
	if err == nil {
		plain, err = body.Plain()
	}
	if err != nil {
		return body, Status(err)
	}
	if !bytes.Equal(plain, text) {
		t.Errorf("%s: %d bytes came as %d", way, len(text), len(plain))
	}
	return body, http.StatusOK
}

func TestBodiesAreBoundedAloneAndTogether(t *testing.T) {
	for _, way := range []string{"plain", "chunked", "gzip", "zstd"} {
		gate := &Gate{MaxBody: limit}
		try := func(size, want int) *Body {
			body, got := send(t, gate, bytes.Repeat([]byte("a"), size), way)
			if got != want {
				t.Errorf("%s, %d bytes: status %d, want %d", way, size, got, want)
			}
			return body
		}
		for _, size := range []int{0, 1, freeBytes / 4, freeBytes/4 + 1, limit - 1} {
			try(size, http.StatusOK).Release()
		}
		try(limit+1, http.StatusRequestEntityTooLarge).Release()

		var held []*Body
		for range bodiesAtOnce {
			held = append(held, try(limit, http.StatusOK))
		}
		held = append(held, try(limit, http.StatusServiceUnavailable), try(1000, http.StatusOK))
		for _, body := range held {
			body.Release()
		}
		if taken := gate.taken.Load(); taken != 0 {
			t.Errorf("%s: %d bytes were not given back", way, taken)
		}
	}
}
