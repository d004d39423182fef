package lsp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"runtime/debug"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/ctx-lsp/ctx-lsp/engine"
)

type handler func(context.Context, *server, *jsonrpc2.Request) (any, error)

func handlerFor(method string) handler {
	switch method {
	case protocol.MethodInitialize:
		return inOrder((*server).initialize)
	case protocol.MethodInitialized:
		return notification((*server).initialized)
	case protocol.MethodShutdown:
		return inOrder((*server).shutdown)
	case protocol.MethodExit:
		return notification((*server).exit)
	case protocol.MethodCancelRequest:
		return notification((*server).cancelRequest)

	case protocol.MethodTextDocumentDidOpen:
		return notification((*server).didOpen)
	case protocol.MethodTextDocumentDidChange:
		return notification((*server).didChange)
	case protocol.MethodTextDocumentDidSave:
		return notification((*server).didSave)
	case protocol.MethodTextDocumentDidClose:
		return notification((*server).didClose)
	case protocol.MethodWorkspaceDidChangeWatchedFiles:
		return notification((*server).didChangeWatchedFiles)
	case protocol.MethodWorkspaceDidChangeWorkspaceFolders:
		return notification((*server).didChangeWorkspaceFolders)
	case protocol.MethodWorkspaceDidChangeConfiguration:
		return notification((*server).didChangeConfiguration)

	case protocol.MethodTextDocumentHover:
		return parallel((*server).hover)
	case protocol.MethodTextDocumentCodeAction:
		return parallel((*server).codeAction)
	case protocol.MethodTextDocumentCodeLens:
		return parallel((*server).codeLens)
	case protocol.MethodWorkspaceExecuteCommand:
		return parallel((*server).executeCommand)
	}
	return nil
}

// dispatch never returns an error for a notification, which would end the connection.
func (s *server) dispatch(ctx context.Context, req *jsonrpc2.Request) (any, error) {
	result, err := s.handle(ctx, req)
	if err == nil {
		return result, nil
	}
	if req.IsCall() {
		return nil, wireError(err)
	}
	if !errors.Is(err, jsonrpc2.ErrMethodNotFound) {
		s.logf("%s: %v", req.Method(), err)
	}
	return nil, nil
}

func (s *server) handle(ctx context.Context, req *jsonrpc2.Request) (_ any, err error) {
	defer s.recoverAs(&err, "a request")
	if err := s.phase.admit(req.Method()); err != nil {
		return nil, err
	}
	handle := s.handlerFor(req.Method())
	if handle == nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.MethodNotFound, "ctx-lsp does not answer %s", req.Method())
	}
	return handle(ctx, s, req)
}

// recoverAs, when deferred, turns a panic into an error.
func (s *server) recoverAs(err *error, during string) {
	if r := recover(); r != nil {
		s.logf("panic during %s: %v\n%s", during, r, debug.Stack())
		*err = jsonrpc2.Errorf(jsonrpc2.InternalError, "internal error in ctx-lsp: %v", r)
	}
}

func wireError(err error) error {
	if _, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return err
	}
	code := jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed)
	if _, ok := errors.AsType[*engine.InvalidRequest](err); ok {
		code = jsonrpc2.InvalidParams
	} else if errors.Is(err, context.Canceled) {
		code = jsonrpc2.Code(protocol.LSPErrorCodesRequestCancelled)
	}
	return jsonrpc2.NewError(code, err.Error())
}

// notification runs on the loop that reads messages, so that edits apply in
// order. It must not wait for anything.
//
// The standard decoder reads its parameters because the protocol's refuses a
// text that is not valid Unicode, and one lost edit would spoil all that follow.
func notification[Params any](handle func(*server, *Params)) handler {
	return func(_ context.Context, s *server, req *jsonrpc2.Request) (any, error) {
		params, err := decode[Params](req, json.Unmarshal)
		if err == nil {
			handle(s, params)
		}
		return nil, err
	}
}

// inOrder is a request that later messages must wait for.
func inOrder[Params, Result any](handle func(*server, *Params) Result) handler {
	return func(_ context.Context, s *server, req *jsonrpc2.Request) (any, error) {
		params, err := decode[Params](req, protocol.Unmarshal)
		if err != nil {
			return nil, err
		}
		return handle(s, params), nil
	}
}

// parallel is a request that runs beside later messages and can be cancelled.
// It sees the documents as they were when it arrived.
func parallel[Params, Result any](handle func(*server, context.Context, documents, *Params) (Result, error)) handler {
	return func(reqCtx context.Context, s *server, req *jsonrpc2.Request) (any, error) {
		params, err := decode[Params](req, protocol.Unmarshal)
		if err != nil || !req.IsCall() {
			return nil, err
		}
		ctx, cancel := context.WithCancel(s.ctx)
		defer cancel()
		id := req.ID()
		s.mu.Lock()
		s.calls[id] = cancel
		open := s.documents
		s.mu.Unlock()
		defer func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.calls, id)
		}()

		jsonrpc2.Async(reqCtx)
		result, err := handle(s, ctx, open, params)
		if err != nil && ctx.Err() != nil {
			err = ctx.Err()
		}
		return result, err
	}
}

func decode[Params any](req *jsonrpc2.Request, unmarshal func([]byte, any) error) (*Params, error) {
	params := new(Params)
	if len(req.Params()) == 0 {
		return params, nil
	}
	// The request's bytes are borrowed from the transport.
	if err := unmarshal(bytes.Clone(req.Params()), params); err != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "invalid parameters: %v", err)
	}
	return params, nil
}

type cancelParams struct {
	ID any `json:"id"`
}

func (s *server) cancelRequest(params *cancelParams) {
	var id jsonrpc2.ID
	switch value := params.ID.(type) {
	case float64:
		id = jsonrpc2.NewNumberID(int64(value))
	case string:
		id = jsonrpc2.NewStringID(value)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel, ok := s.calls[id]; ok {
		cancel()
	}
}
