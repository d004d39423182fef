// Package lsptest plays the editor for a real language server process. It sends
// plain JSON, so that tests see what an editor would.
package lsptest

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

// Object is a JSON object.
type Object = map[string]any

// timeout only bounds a test that is failing.
const timeout = 30 * time.Second

// Editor is connected to one server.
type Editor struct {
	*clitest.Project
	Server *exec.Cmd
	// Input is the server's standard input.
	Input io.WriteCloser
	// RefusesDocuments makes the editor one that cannot open a document for the server.
	RefusesDocuments atomic.Bool

	t        testing.TB
	conn     jsonrpc2.Conn
	exited   chan struct{}
	buffers  map[string]string
	versions int

	mu       sync.Mutex
	received []message // and not yet awaited
	arrived  chan struct{}
}

type message struct{ method, params string }

// Capabilities are those of an editor that can do everything.
const Capabilities = `{
	"textDocument": {
		"hover": {"contentFormat": ["markdown"]},
		"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": [""]}}}
	},
	"window": {"showDocument": {"support": true}, "workDoneProgress": true},
	"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}, "codeLens": {"refreshSupport": true}},
	"experimental": {"ctxMeter": true}
}`

// Start launches a server and initializes it on the project's root.
func Start(t testing.TB, p *clitest.Project) *Editor {
	t.Helper()
	e := Launch(t, p)
	e.Initialize(Object{"rootUri": e.URI("."), "capabilities": json.RawMessage(Capabilities)})
	return e
}

// Launch starts a server and says nothing to it. The test fails if the server recovers from a panic.
func Launch(t testing.TB, p *clitest.Project) *Editor {
	t.Helper()
	e := &Editor{
		Project: p, Server: p.Command("--stdio"), t: t,
		exited: make(chan struct{}), buffers: map[string]string{}, arrived: make(chan struct{}, 1),
	}
	var log strings.Builder
	output, serverEnd, err := os.Pipe()
	e.check(err)
	e.Server.Stdout, e.Server.Stderr = serverEnd, &log
	e.Input, err = e.Server.StdinPipe()
	e.check(err)
	e.check(e.Server.Start())
	e.check(serverEnd.Close())
	go func() {
		_ = e.Server.Wait()
		close(e.exited)
	}()
	t.Cleanup(func() {
		<-e.exited
		_ = output.Close()
		if t.Failed() || strings.Contains(log.String(), "panic") || strings.Contains(log.String(), "DATA RACE") {
			t.Errorf("the server's log:\n%s", log.String())
		}
	})

	e.conn = jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(struct {
		io.Reader
		io.WriteCloser
	}{output, e.Input}))
	e.conn.Go(context.Background(), e.receive)
	return e
}

func (e *Editor) receive(_ context.Context, req *jsonrpc2.Request) (any, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.received = append(e.received, message{strings.Clone(req.Method()), string(req.Params())})
	select {
	case e.arrived <- struct{}{}:
	default:
	}
	if req.Method() == "window/showDocument" {
		return Object{"success": !e.RefusesDocuments.Load()}, nil
	}
	return nil, nil
}

// Initialize does the handshake, and returns the server's answer.
func (e *Editor) Initialize(params Object) string {
	e.t.Helper()
	result := e.Call("initialize", params)
	e.Notify("initialized", Object{})
	return result
}

// Try sends a request and returns its result as JSON.
func (e *Editor) Try(method string, params any) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	var result jsonrpc2.RawMessage
	_, err := e.conn.Call(ctx, method, e.encode(params), &result)
	return string(result), err
}

// Call is Try for a request that must succeed.
func (e *Editor) Call(method string, params any) string {
	e.t.Helper()
	result, err := e.Try(method, params)
	e.check(err)
	return result
}

// Notify sends a notification.
func (e *Editor) Notify(method string, params any) {
	e.t.Helper()
	e.check(e.conn.Notify(context.Background(), method, e.encode(params)))
}

// Await returns the parameters of the next message from the server that has a
// method and holds every one of wants. Earlier ones with that method are dropped.
func (e *Editor) Await(method string, wants ...string) string {
	e.t.Helper()
	deadline := time.After(timeout)
	var passed []string
	for {
		for params, ok := e.take(method); ok; params, ok = e.take(method) {
			if !slices.ContainsFunc(wants, func(want string) bool { return !strings.Contains(params, want) }) {
				return params
			}
			passed = append(passed, params)
		}
		select {
		case <-e.arrived:
		case <-deadline:
			e.t.Fatalf("no %s with %q; got %q", method, wants, passed)
		}
	}
}

func (e *Editor) take(method string) (params string, ok bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	i := slices.IndexFunc(e.received, func(m message) bool { return m.method == method })
	if i < 0 {
		return "", false
	}
	params = e.received[i].params
	e.received = slices.Delete(e.received, i, i+1)
	return params, true
}

// AwaitDocument returns the path and text of the next document that the server opens.
func (e *Editor) AwaitDocument() (path, text string) {
	e.t.Helper()
	var params struct{ URI uri.URI }
	e.Decode(e.Await("window/showDocument"), &params)
	content, err := os.ReadFile(params.URI.FsPath())
	e.check(err)
	return params.URI.FsPath(), string(content)
}

// AwaitExit returns the server's exit status.
func (e *Editor) AwaitExit() int {
	e.t.Helper()
	select {
	case <-e.exited:
	case <-time.After(timeout):
		e.t.Fatal("the server is still running")
	}
	return e.Server.ProcessState.ExitCode()
}

// Decode reads JSON into value.
func (e *Editor) Decode(text string, value any) {
	e.t.Helper()
	e.check(json.Unmarshal([]byte(text), value))
}

func (e *Editor) encode(params any) jsonrpc2.RawMessage {
	text, err := json.Marshal(params)
	e.check(err)
	return text
}

func (e *Editor) check(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}
