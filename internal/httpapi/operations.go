package httpapi

import (
	"errors"
	"fmt"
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
	"github.com/ctx-lsp/ctx-lsp/internal/intake"
	"github.com/ctx-lsp/ctx-lsp/internal/spelling"
	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
	"github.com/ctx-lsp/ctx-lsp/memory"
	"github.com/ctx-lsp/ctx-lsp/memory/window"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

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
	body, err := s.gate.Read(w, r)
	defer body.Release()
	var request []byte
	if err == nil {
		request, err = body.Plain()
	}
	if err != nil {
		fail(w, intake.Status(err), err.Error())
		return
	}
	result, err := e.Call(r.Context(), holder.caller(), name, []byte(textfile.Decode(request)))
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
