package httpapi

import (
	"net/http"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/usageview"
)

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
	w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'")
	respond(w, http.StatusOK, "text/html; charset=utf-8", []byte(usageview.Page(result)))
}
