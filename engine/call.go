package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/ctx-lsp/ctx-lsp/internal/jsonlimit"
	"github.com/ctx-lsp/ctx-lsp/internal/spelling"
)

// Caller says who is asking. The channel decides it, never a request's fields.
type Caller uint8

const (
	// Person is someone at a shell or in an editor, or a program that embeds the engine.
	Person Caller = 1 << iota
	// Agent is a model, or a program that relays one.
	Agent
)

type callerKey struct{}

// WithCaller marks the operations that run under ctx as caller's.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// callerOf returns the caller set by [WithCaller], and otherwise [Person].
func callerOf(ctx context.Context) Caller {
	if caller, ok := ctx.Value(callerKey{}).(Caller); ok {
		return caller
	}
	return Person
}

type personKey struct{}

// WithPerson names whom the operations under ctx are for, where one process
// serves several people. Usage is charged to that name and memories are signed with it.
func WithPerson(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, personKey{}, name)
}

// personOf is empty for the user who runs this process.
func personOf(ctx context.Context) string {
	name, _ := ctx.Value(personKey{}).(string)
	return name
}

// Spec describes an operation.
type Spec struct {
	Name    string // as in routes and tool names: "impact", "memory_confirm"
	Summary string // one sentence
	Callers Caller // who may call it: Person, or Person | Agent
}

// Operation is a method of [Engine] that can be called by name.
type Operation struct {
	Spec
	Request, Result reflect.Type // struct types, for schemas

	call func(ctx context.Context, e *Engine, request []byte) (any, error)
}

func define[Request, Result any](spec Spec, method func(*Engine, context.Context, Request) (*Result, error)) Operation {
	return Operation{
		Spec:    spec,
		Request: reflect.TypeFor[Request](),
		Result:  reflect.TypeFor[Result](),
		call: func(ctx context.Context, e *Engine, text []byte) (any, error) {
			var request Request
			if err := DecodeRequest(text, &request); err != nil {
				return nil, err
			}
			result, err := method(e, ctx, request)
			if err != nil {
				return nil, err
			}
			return result, nil
		},
	}
}

// ErrNotAllowed is the error for an agent that calls a person's operation.
var ErrNotAllowed = errors.New("only a person can do this, from the shell or an editor")

// ErrNotOwner is the error for a person named by [WithPerson] who reaches beyond the project.
var ErrNotOwner = errors.New("only the owner can do this")

// Call runs the named operation on a JSON request, and returns a pointer to its result.
func (e *Engine) Call(ctx context.Context, caller Caller, name string, request json.RawMessage) (any, error) {
	var names []string
	for _, op := range Operations() {
		if op.Name != name {
			names = append(names, op.Name)
			continue
		}
		if op.Callers&caller == 0 {
			return nil, fmt.Errorf("%s: %w", name, ErrNotAllowed)
		}
		return op.call(WithCaller(ctx, caller), e, request)
	}
	return nil, Invalidf("unknown operation %q; %s", name, spelling.Hint(name, names))
}

// DecodeRequest fills a request from JSON. No text is the empty request, and a
// field that the request lacks is an [*InvalidRequest].
func DecodeRequest(text []byte, request any) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	if !utf8.Valid(text) { // The decoder would replace what it cannot read, and the text would be lost.
		return Invalidf("invalid request: it is not in UTF-8")
	}
	if err := jsonlimit.Check(text, jsonlimit.MaxValues); err != nil {
		return Invalidf("invalid request: %v", err)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(request)
	switch wrong, isWrongType := errors.AsType[*json.UnmarshalTypeError](err); {
	case isWrongType && wrong.Field == "":
		return Invalidf("invalid request: want a JSON object, not a JSON %s", wrong.Value)
	case isWrongType:
		return Invalidf("invalid request: %q cannot be a JSON %s", wrong.Field, wrong.Value)
	case err != nil:
		return Invalidf("invalid request: %.200s", strings.TrimPrefix(err.Error(), "json: "))
	case len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0:
		return Invalidf("invalid request: want one JSON object, found more")
	}
	return nil
}

// InvalidRequest is the error for a request that is wrong in itself, whatever
// the state of the project. The shell reports it as wrong usage.
type InvalidRequest struct{ Reason string }

func (e *InvalidRequest) Error() string { return e.Reason }

// Invalidf formats an [*InvalidRequest].
func Invalidf(format string, args ...any) error {
	return &InvalidRequest{Reason: fmt.Sprintf(format, args...)}
}
