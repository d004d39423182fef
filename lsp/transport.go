package lsp

import (
	"context"
	"io"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// stream frames messages as LSP does. Unlike the library's own, it answers a
// frame that is not a message with an error and reads on.
type stream struct {
	jsonrpc2.Stream
	frames frameReader
	// ended receives the error that ends the input.
	ended chan error
}

type frameReader interface {
	ReadFrame(context.Context) ([]byte, int64, error)
}

func newStream(in io.Reader, out io.Writer) *stream {
	framed := jsonrpc2.NewHeaderStream(pipes{in, out})
	return &stream{Stream: framed, frames: framed.(frameReader), ended: make(chan error, 1)}
}

func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		frame, n, err := s.frames.ReadFrame(ctx)
		if err != nil {
			s.ended <- err
			return nil, n, err
		}
		message, err := jsonrpc2.DecodeMessage(frame)
		if err == nil {
			return message, n, nil
		}
		// A failure to write also fails the next response, which ends the connection.
		_, _ = s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, err))
	}
}

// pipes leaves closing to whoever opened the two ends.
type pipes struct {
	io.Reader
	io.Writer
}

func (pipes) Close() error { return nil }

// codec encodes the protocol's union types, which the default one cannot.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }
