package httpapi

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
	"github.com/ctx-lsp/ctx-lsp/internal/config"
)

func TestATokenInALoopIsRefusedAndOthersAreNot(t *testing.T) {
	p := clitest.New(t, "-- a.go --\npackage a\n")
	p.Isolate()
	dirs, err := config.UserDirs()
	if err != nil {
		t.Fatal(err)
	}
	service := config.Service{Listen: "127.0.0.1:0", Projects: map[string]config.Path{"a": config.Path(p.Path("."))}}
	s, err := Listen(Options{Dirs: dirs, Service: service, OwnerToken: "owner"})
	if err != nil {
		t.Fatal(err)
	}
	defer s.listener.Close()
	defer s.projects.close()
	looping, _, err := s.tokens.Add("ada", Agent)
	if err != nil {
		t.Fatal(err)
	}
	want := func(t *testing.T, path, token string, status int, text string) {
		t.Helper()
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "http://localhost"+path, nil)
		r.Header = http.Header{"Authorization": {"Bearer " + token}, "X-Ctx-Token": {token}}
		if s.handle(w, r); w.Code != status || !strings.Contains(w.Body.String(), text) || w.Header().Get("X-Should-Retry") != "" {
			t.Fatalf("%s: status %d, %v, %s", path, w.Code, w.Header(), w.Body)
		}
	}
	synctest.Test(t, func(t *testing.T) { // The clock stands still.
		holder, _ := s.tokens.holderOf(looping)
		for range 99_999 {
			_ = s.pace.Admit(holder.ID)
		}
		want(t, "/v1/projects", looping, 200, `"a"`)
		want(t, "/v1/projects", looping, 429, "100000 requests a minute")
		want(t, "/proxy/anthropic/v1/messages", looping, 429, "rate_limit_error")
		want(t, "/v1/projects", "owner", 200, `"a"`)
		time.Sleep(time.Millisecond)
		want(t, "/v1/projects", looping, 200, `"a"`)
	})
}
