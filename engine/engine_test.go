package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

// openProject opens an engine on a txtar archive, with directories of its own.
func openProject(t testing.TB, archive string, options ...Option) *Engine {
	t.Helper()
	p := clitest.New(t, archive)
	p.Isolate()
	e, err := Open(p.Root, options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := e.Close(); err != nil {
			t.Error(err)
		}
	})
	return e
}

func TestPartsOpenOnceRetryAndCloseInReverse(t *testing.T) {
	e := openProject(t, "")
	var closed []string
	open := func(name string) func() (string, error) {
		return func() (string, error) {
			e.onClose(func() error { closed = append(closed, name); return nil })
			return name, nil
		}
	}
	var first, second lazy[string]
	if _, err := first.get(func() (string, error) { return "", errors.New("busy") }); err == nil {
		t.Fatal("the failure was lost")
	}
	_, _ = first.get(open("first"))
	_, _ = second.get(open("second"))
	if got, _ := first.get(open("again")); got != "first" {
		t.Errorf("the part was opened %s", got)
	}
	if err := e.Close(); err != nil || !slices.Equal(closed, []string{"second", "first"}) {
		t.Errorf("closed %v, error %v", closed, err)
	}
}

func TestCallByName(t *testing.T) {
	e := openProject(t, "")
	result, err := e.Call(t.Context(), Person, "paths", nil)
	if err != nil || result.(*PathsResult).Root != e.Root() {
		t.Fatalf("got %+v, %v", result, err)
	}
	if _, err := e.Call(t.Context(), Agent, "paths", nil); !errors.Is(err, ErrNotAllowed) {
		t.Errorf("an agent got %v", err)
	}
	for _, c := range []struct{ name, request, want string }{
		{"pathz", `{}`, `did you mean "paths"?`},
		{"paths", `{"caller": "person"}`, `unknown field "caller"`},
		{"paths", `{} {}`, "one JSON object"},
		{"paths", `{}}`, "one JSON object"},
		{"paths", `[]`, "not a JSON array"},
		{"remember", "{\"text\": \"\xca\xfd\xbe\xdd\xbf\xe2\"}", "not in UTF-8"},
		{"context", `{"files": [` + strings.Repeat(`"",`, 300_000) + `""]}`, "limit of 200000 values"},
		{"paths", `{`, "unexpected EOF"},
	} {
		_, err := e.Call(t.Context(), Person, c.name, []byte(c.request))
		if _, ok := errors.AsType[*InvalidRequest](err); !ok || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %.80s: got %v, want %q", c.name, c.request, err, c.want)
		}
	}
}

func TestCallerTravelsInContext(t *testing.T) {
	if callerOf(context.Background()) != Person || callerOf(WithCaller(t.Context(), Agent)) != Agent {
		t.Error("wrong caller")
	}
}

func TestOperationsAreDescribed(t *testing.T) {
	seen := map[string]bool{}
	for _, op := range Operations() {
		if seen[op.Name] || op.Callers == 0 || !strings.HasSuffix(op.Summary, ".") {
			t.Errorf("%q needs a unique name, callers and a sentence of summary", op.Name)
		}
		seen[op.Name] = true
	}
}
