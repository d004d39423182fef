// Package lsp is the language server. It runs beside a language's own server
// and adds what the engine knows: hovers, code actions, lenses, diagnostics and
// the meter. It alone knows the protocol; below it, a place is a path and an offset.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"go.lsp.dev/jsonrpc2"

	"github.com/ctx-lsp/ctx-lsp/internal/config"
)

// Options adjust [Serve].
type Options struct {
	// Version is reported to the editor.
	Version string
	// Log receives what would help with a bug report. Nil discards it.
	Log io.Writer
}

// drainTimeout bounds each wait for running work when the server ends.
const drainTimeout = time.Second

// Serve answers one editor until it says exit, its input closes, its process
// dies or ctx ends. A read from in may still be pending when Serve returns.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	if options.Log == nil {
		options.Log = io.Discard
	}
	dirs, err := config.UserDirs()
	if err != nil {
		return err
	}
	stream := newStream(in, out)
	s := &server{
		options:    options,
		dirs:       dirs,
		handlerFor: handlerFor,
		scratch:    scratch{parent: filepath.Join(dirs.Cache, "editor")},
		conn:       jsonrpc2.NewConn(stream, jsonrpc2.WithCodec(codec{})),
		workspaces: map[string]*workspace{},
		calls:      map[jsonrpc2.ID]context.CancelFunc{},
		meterDue:   make(chan struct{}, 1),
	}
	s.ctx, s.stop = context.WithCancelCause(ctx)
	s.conn.Go(context.WithoutCancel(ctx), s.dispatch)

	select {
	case err = <-stream.ended:
		awaitOrTimeout(s.conn.Done()) // a script may send its requests and close
	case <-s.conn.Done():
		err = s.conn.Err()
	case <-s.ctx.Done():
		err = context.Cause(s.ctx)
	}
	s.close()
	if errors.Is(err, io.EOF) || errors.Is(err, context.Canceled) || ctx.Err() != nil {
		return nil
	}
	return err
}

type server struct {
	options    Options
	dirs       config.Dirs
	handlerFor func(method string) handler
	conn       jsonrpc2.Conn
	ctx        context.Context // ends with the server
	stop       context.CancelCauseFunc

	// Only the loop that reads messages touches phase, and only initialize sets client.
	phase  phase
	client client

	switches        atomic.Pointer[switches]
	refusedDocument atomic.Bool
	lastProgress    atomic.Int64
	meterDue        chan struct{}
	scratch         scratch
	drafts          drafts
	work            sync.WaitGroup

	mu         sync.Mutex // guards the fields below, and is never held while waiting
	folders    []folder
	workspaces map[string]*workspace // by root
	documents  documents
	calls      map[jsonrpc2.ID]context.CancelFunc
}

// background runs a job that the server waits for when it ends.
func (s *server) background(name string, job func(context.Context)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() == nil {
		s.work.Go(func() { s.guard(name, job) })
	}
}

// guard keeps a panic in a job from ending the server.
func (s *server) guard(name string, job func(context.Context)) {
	var err error
	defer s.recoverAs(&err, name)
	job(s.ctx)
}

func (s *server) close() {
	s.mu.Lock()
	s.stop(nil)
	s.mu.Unlock()

	// What the user wrote gets as long as it needs.
	s.guard("reading drafts", s.readDrafts)
	if !s.drafts.anyUnstored() {
		s.scratch.remove()
	}

	done := make(chan struct{})
	go func() {
		defer close(done)
		s.work.Wait()
		for _, w := range s.allWorkspaces() {
			w.close()
		}
	}()
	awaitOrTimeout(done)
}

func awaitOrTimeout(done <-chan struct{}) {
	select {
	case <-done:
	case <-time.After(drainTimeout):
	}
}

func (s *server) logf(format string, args ...any) {
	fmt.Fprintf(s.options.Log, "ctx-lsp: "+format+"\n", args...)
}
