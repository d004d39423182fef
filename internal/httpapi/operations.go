package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"

	"modernc.org/sqlite"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/config"
	"github.com/ctx-lsp/ctx-lsp/internal/db"
	"github.com/ctx-lsp/ctx-lsp/internal/spelling"
	"github.com/ctx-lsp/ctx-lsp/internal/usageview"
	"github.com/ctx-lsp/ctx-lsp/memory"
	"github.com/ctx-lsp/ctx-lsp/memory/window"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

const maxBody = 16 << 20

// roleFor returns the least role that may call an operation. Those that reach
// beyond the projects, to the owner's settings and files, are the owner's.
func roleFor(op engine.Spec) Role {
	switch {
	case op.Callers&engine.Agent != 0:
		return Agent
	case slices.Contains([]string{"graph", "index", "budget_raise"}, op.Name), strings.HasPrefix(op.Name, "memory_"):
		return Person
	}
	return Owner
}

func (s *Server) callOperation(w http.ResponseWriter, r *http.Request, holder Holder) {
	name := r.PathValue("operation")
	defer func() {
		if fault := recover(); fault != nil {
			s.options.Warn(fmt.Sprintf("internal error in %s: %v\n%s", name, fault, debug.Stack()))
			fail(w, http.StatusInternalServerError, "internal error; the service's log has the details")
		}
	}()
	if status, err := allow(name, holder); err != nil {
		fail(w, status, err.Error())
		return
	}
	e, err := s.projects.named(projectName(r))
	if err != nil {
		fail(w, statusOf(err, http.StatusNotFound), err.Error())
		return
	}
	var body []byte
	if r.ContentLength <= maxBody {
		body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge || r.ContentLength > maxBody {
		fail(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is larger than the limit of %d MiB", maxBody>>20))
		return
	}
	if err != nil {
		fail(w, http.StatusBadRequest, "cannot read the body: "+err.Error())
		return
	}
	result, err := e.Call(r.Context(), holder.caller(), name, bytes.TrimPrefix(body, []byte("\ufeff")))
	if err != nil {
		s.failOperation(w, r, name, err)
		return
	}
	writeJSON(w, http.StatusOK, result)
}

func allow(name string, holder Holder) (status int, err error) {
	var names []string
	for _, op := range engine.Operations() {
		switch needed := roleFor(op.Spec); {
		case op.Name != name:
			names = append(names, op.Name)
		case needed == Owner && holder.Role != Owner:
			return http.StatusForbidden, fmt.Errorf("%s needs the token of the service's owner", name)
		case needed == Person && holder.Role == Agent:
			return http.StatusForbidden, fmt.Errorf("%s needs a person's token, not an agent's", name)
		default:
			return http.StatusOK, nil
		}
	}
	return http.StatusNotFound, fmt.Errorf("unknown operation %.40q; %s", name, spelling.Hint(name, names))
}

func (s *Server) failOperation(w http.ResponseWriter, r *http.Request, name string, err error) {
	// Most other failures are the project's: a file that is not in the map, an unknown revision.
	status := statusOf(err, http.StatusUnprocessableEntity)
	if r.Context().Err() != nil {
		status = http.StatusServiceUnavailable
	} else if status >= http.StatusInternalServerError {
		s.options.Warn(name + ": " + err.Error())
	}
	fail(w, status, err.Error())
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func statusOf(err error, otherwise int) int {
	switch {
	case is[*engine.InvalidRequest](err), is[*analysis.AmbiguousError](err), is[*window.TooLargeError](err):
		return http.StatusBadRequest
	case is[*meter.OverBudget](err), is[*meter.Unpriced](err):
		return http.StatusPaymentRequired
	case errors.Is(err, engine.ErrNotAllowed), errors.Is(err, engine.ErrNotOwner):
		return http.StatusForbidden
	case is[*analysis.NotFoundError](err), is[*memory.NotFoundError](err), errors.Is(err, fs.ErrNotExist):
		return http.StatusNotFound
	case errors.Is(err, db.ErrBusy), errors.Is(err, memory.ErrBusy), is[*engine.DatabaseDown](err):
		return http.StatusServiceUnavailable
	case is[*db.DamagedError](err), is[*db.NewerError](err), is[*sqlite.Error](err), is[*config.Error](err), is[*fs.PathError](err):
		return http.StatusInternalServerError
	}
	return otherwise
}

// usagePage reports on the whole ledger, so any project's engine will do.
func (s *Server) usagePage(w http.ResponseWriter, r *http.Request, _ Holder) {
	query := r.URL.Query()
	request := engine.UsageRequest{
		By: []string{"person", "project"}, Overview: true, Since: query.Get("since"), Until: query.Get("until"), TZ: query.Get("tz"),
		Project: query.Get("project"), Person: query.Get("person"), Session: query.Get("session"), Feature: query.Get("feature"),
		Task: query.Get("task"), Agent: query.Get("agent"), Model: query.Get("model"),
	}
	if by := query.Get("by"); by != "" {
		request.By = strings.Split(by, ",")
	}
	if request.Since == "" && request.Until == "" {
		request.Since = "30d"
	}
	e, isServed := s.projects[request.Project]
	if isServed {
		request.Project = "."
	} else {
		e = s.projects[s.projects.names()[0]]
	}
	result, err := e.Usage(r.Context(), request)
	if err != nil {
		s.failOperation(w, r, "usage", err)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'")
	_, _ = io.WriteString(w, usageview.Page(result)) // A client that has left needs no answer.
}

// failure is the body of every error.
type failure struct {
	Error struct {
		Message string `json:"message"`
	} `json:"error"`
}

func fail(w http.ResponseWriter, status int, message string) {
	var body failure
	body.Error.Message = message
	writeJSON(w, status, body)
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		fail(w, http.StatusInternalServerError, "cannot write the result: "+err.Error())
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // A client that has left needs no answer.
}
