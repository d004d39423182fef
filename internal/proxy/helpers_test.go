package proxy_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
	"github.com/ctx-lsp/ctx-lsp/internal/servetest"
)

// rig is the real binary in front of a provider, which it knows as "up".
type rig struct {
	*servetest.Service
	project  *clitest.Project
	provider *servetest.Provider
	upstream *httptest.Server
	t        *testing.T
}

func start(t *testing.T, provider *servetest.Provider, settings string) *rig {
	t.Helper()
	r := &rig{t: t, provider: provider, project: clitest.New(t, ""), upstream: httptest.NewServer(provider)}
	t.Cleanup(r.upstream.Close)
	r.project.Write("~/.config/ctx-lsp/config.yaml", fmt.Sprintf("proxy: {upstreams: {up: %q}}\n%s\n", r.upstream.URL, settings))
	r.Service = servetest.Start(t, r.project)
	return r
}

func (r *rig) post(path, body string, headers ...string) servetest.Response {
	r.t.Helper()
	return r.Do(http.MethodPost, "/proxy/up"+path, body, append([]string{"X-Ctx-Token", servetest.OwnerToken}, headers...)...)
}

type counts struct {
	Requests, Input, Output, Failed, Estimated int64
	CacheRead                                  int64 `json:"cache_read"`
}

// exactly is what n of the provider's replies add up to.
func exactly(n int64) counts {
	return counts{Requests: n, Input: n * servetest.Input, CacheRead: n * servetest.CacheRead, Output: n * servetest.Output}
}

type row struct {
	counts
	Feature, Person, Project, Model, Session, Agent string
	DowngradedFrom                                  string `json:"downgraded_from"`
	Split                                           map[string]struct{ Tokens int64 }
}

// usage asks another process, so it sees only what has been committed.
func (r *rig) usage(by string) (rows []row, total row) {
	r.t.Helper()
	var report struct {
		Rows  []row
		Total row
	}
	r.project.JSON(&report, "usage", "--by", by)
	return report.Rows, report.Total
}

func (r *rig) wantTotal(want counts) {
	r.t.Helper()
	if _, total := r.usage("model"); total.counts != want {
		r.t.Errorf("the ledger has %+v, want %+v", total.counts, want)
	}
}

const (
	claudeBody   = `{"model":"claude-sonnet-4-5","max_tokens":50,"messages":[{"role":"user","content":"a private prompt"}]}`
	claudeStream = `{"stream":true,"model":"claude-sonnet-4-5","max_tokens":50,"messages":[{"role":"user","content":"a private prompt"}]}`
	chatStream   = `{"stream":true,"model":"gpt-4o","max_tokens":50,"messages":[{"role":"user","content":"a private prompt"}]}`
	geminiBody   = `{"contents":[{"parts":[{"text":"a private prompt"}]}],"generationConfig":{"maxOutputTokens":50}}`
	geminiModel  = "/v1beta/models/gemini-2.5-pro"
)
