package proxy

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/zstd"
)

const (
	// maxBody is twice what Anthropic accepts, and holds also once a body is decompressed.
	maxBody = 64 << 20
	// trustedLength is as much of a declared length as is allocated before it arrives.
	trustedLength = 4 << 20
)

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength > maxBody {
		return nil, &http.MaxBytesError{Limit: maxBody}
	}
	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), trustedLength)+bytes.MinRead))
	_, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxBody))
	return body.Bytes(), err
}

// decodeBody undoes a Content-Encoding.
func decodeBody(body []byte, encoding string) ([]byte, error) {
	var plain io.ReadCloser
	var err error
	switch strings.ToLower(encoding) {
	case "", "identity":
		return body, nil
	case "gzip":
		plain, err = gzip.NewReader(bytes.NewReader(body))
	case "zstd":
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(bytes.NewReader(body), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxBody)); err == nil {
			plain = decoder.IOReadCloser()
		}
	default:
		return nil, fmt.Errorf("cannot read a body in the encoding %.20q; send it plain, or in gzip or zstd", encoding)
	}
	if err == nil {
		defer plain.Close()
		body, err = io.ReadAll(http.MaxBytesReader(nil, plain, maxBody))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot decompress the body: %w", err)
	}
	return body, nil
}

func (x *exchange) failBody(err error) {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		x.dialect.Fail(x.w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is larger than the limit of %d MiB", maxBody>>20))
		return
	}
	x.dialect.Fail(x.w, http.StatusBadRequest, err.Error())
}
