package httpapi_test

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
	"github.com/ctx-lsp/ctx-lsp/internal/servetest"
)

const (
	owner = servetest.OwnerToken
	shop  = `
-- go.mod --
module shop
-- orders.go --
package shop

// Place takes an order.
func Place() { charge() }

func charge() {}
-- ~/.config/ctx-lsp/config.yaml --
service: {hosts: [ctx.test]}
metering: {budget: {daily: $20}}
-- ~/.claude/projects/p/s1.jsonl --
{"type":"assistant","timestamp":"2026-06-01T10:00:00Z","sessionId":"s1","message":{"id":"m","model":"claude-sonnet-4-5","usage":{"input_tokens":7,"output_tokens":3}}}
`
)

func addToken(p *clitest.Project, args ...string) string {
	return strings.TrimSpace(p.OK(append([]string{"serve", "token", "add"}, args...)...))
}

func wantStatus(t *testing.T, got servetest.Response, status int, text string) {
	t.Helper()
	if got.Status != status || !strings.Contains(got.Body, text) {
		t.Errorf("got %d %s\nwant %d with %q", got.Status, got.Body, status, text)
	}
}

func TestResultsFitTheOpenAPIDescription(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop)
	p.Commit()
	s := servetest.Start(t, p)
	var description struct {
		Paths      map[string]any
		Components struct{ Schemas map[string]*jsonschema.Schema }
	}
	if err := json.Unmarshal([]byte(s.Do("GET", "/openapi.json", "", "Authorization", "Bearer "+owner).Body), &description); err != nil {
		t.Fatal(err)
	}
	for _, op := range engine.Operations() {
		if description.Paths["/v1/"+op.Name] == nil {
			t.Errorf("%s is not described", op.Name)
		}
	}
	validate := func(schema, text string) {
		var value any
		resolved, err := description.Components.Schemas[schema].Resolve(nil)
		if err == nil {
			if err = json.Unmarshal([]byte(text), &value); err == nil {
				err = resolved.Validate(value)
			}
		}
		if err != nil {
			t.Errorf("%s: %v\n%s", schema, err, text)
		}
	}
	for _, call := range [][2]string{
		{"remember", `{"text":"Place must stay idempotent.","about":["Place"]}`}, {"recall", `{"query":"idempotent"}`}, {"memory_list", `{}`},
		{"memory_observe", `{"role":"user","text":"Always use tabs."}`}, {"memory_changes", `{}`},
		{"context", `{"task":"Place"}`}, {"map", `{}`}, {"find", `{"query":"Place"}`}, {"show", `{"symbol":"Place"}`},
		{"impact", `{"symbol":"charge"}`}, {"graph", `{}`}, {"index", `{}`}, {"compress", `{"messages":[{"role":"user","content":"hi"}]}`},
		{"usage", `{"by":["model"],"overview":true,"since":"2026-06"}`}, {"budget", `{}`}, {"budget_check", `{}`}, {"budget_raise", `{"by":"$1"}`},
		{"budget_set", `{"scope":"daily","limit":"1M"}`}, {"statusline", `{}`}, {"tokens", `{"text":"hi"}`}, {"paths", `{}`},
	} {
		got := s.Call(owner, call[0], call[1])
		wantStatus(t, got, 200, "")
		validate(call[0]+"_request", call[1])
		validate(call[0]+"_result", got.Body)
	}
}

func TestTokensDecideWhoIsAsking(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop)
	s := servetest.Start(t, p)
	ada, agent := addToken(p, "Ada"), addToken(p, "Ada", "--agent")

	var proposal, confirmed struct {
		Memory struct{ ID, Status, Author string }
	}
	s.OK(&proposal, agent, "remember", `{"text":"Orders are kept for seven years."}`)
	id := `{"id":"` + proposal.Memory.ID + `"}`
	if proposal.Memory.Status != "proposed" {
		t.Errorf("an agent's memory: %+v", proposal)
	}
	wantStatus(t, s.Call(agent, "memory_confirm", id), 403, "a person's token")
	wantStatus(t, s.Call(agent, "budget_raise", ""), 403, "a person's token")
	wantStatus(t, s.Call(ada, "memory_confirm", id), 200, `"active"`)
	wantStatus(t, s.Call(ada, "budget_raise", ""), 200, "Lifted")
	for _, operation := range []string{"budget_set", "paths", "statusline"} {
		wantStatus(t, s.Call(ada, operation, ""), 403, "owner")
	}
	if s.OK(&confirmed, ada, "remember", `{"text":"Prices are in cents."}`); confirmed.Memory.Author != "Ada" || confirmed.Memory.Status != "active" {
		t.Errorf("a person's memory: %+v", confirmed)
	}
	wantStatus(t, s.Call(ada, "memory_observe", `{"role":"user","author":"Bo","text":"Never use floats for money."}`), 200, `"author":"Ada"`)
	wantStatus(t, s.Call(ada, "remember", `{"text":"Use tabs.","global":true}`), 403, "owner")
	var private struct{ Memory struct{ ID string } }
	p.JSON(&private, "remember", "--global", "Always answer in Klingon.")
	for _, operation := range []string{"memory_show", "memory_confirm", "memory_reject", "memory_forget"} {
		wantStatus(t, s.Call(ada, operation, `{"id":"`+private.Memory.ID+`"}`), 404, "")
	}
	for operation, request := range map[string]string{"recall": `{"query":"Klingon"}`, "memory_list": `{"all":true}`, "context": `{"task":"answer in Klingon"}`} {
		if text := s.Call(ada, operation, request).Body; strings.Contains(text, private.Memory.ID) {
			t.Errorf("%s gives a guest the owner's global rule: %s", operation, text)
		}
	}
	wantStatus(t, s.Call(servetest.OwnerToken, "recall", `{"query":"Klingon"}`), 200, private.Memory.ID)

	for _, token := range []string{ada, addToken(p, "Bo")} {
		wantStatus(t, s.Call(token, "context", `{"task":"Place","session":"s"}`), 200, `"kind":"code"`)
	}
	wantStatus(t, s.Call(ada, "context", `{"task":"Place","session":"s"}`), 200, `"kind":"held"`)

	clitest.Contains(t, p.OK("serve", "token", "list"), "person  Ada", "agent   Ada")
	p.OK("serve", "token", "revoke", "Ada")
	wantStatus(t, s.Call(ada, "map", ""), 401, "revoked")
	wantStatus(t, s.Call(agent, "map", ""), 401, "revoked")
}

func TestGuards(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop)
	p.Write("../secret.go", "package secret // hidden")
	s := servetest.Start(t, p)
	with := func(headers ...string) servetest.Response {
		return s.Do("POST", "/v1/tokens", "\ufeff"+`{"text":"hi"}`, append([]string{"Authorization", "bearer " + owner}, headers...)...)
	}
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte("me:"+owner))
	wantStatus(t, s.Do("GET", "/healthz", ""), 200, "ok")
	wantStatus(t, with(), 200, "")
	wantStatus(t, with("Host", "CTX.test:7420"), 200, "")
	wantStatus(t, with("Origin", s.URL), 200, "")
	wantStatus(t, with("Host", "other.test"), 403, "service.hosts")
	wantStatus(t, with("Origin", "http://127.0.0.1:1"), 403, "other sites")
	wantStatus(t, with("Origin", "null"), 403, "other sites")
	wantStatus(t, with("Authorization", ""), 401, "a token is needed")
	wantStatus(t, with("Authorization", basic), 401, "a token is needed")
	wantStatus(t, with("X-Ctx-Project", p.Home), 404, "no project is served")
	for _, path := range []string{"/usage", "/openapi.json", "/v1/projects"} {
		wantStatus(t, s.Do("GET", path, ""), 401, "")
	}
	wantStatus(t, s.Do("GET", "/usage?since=2026-06&by=model", "", "Authorization", basic), 200, "claude-sonnet-4-5")
	wantStatus(t, s.Do("GET", "/v1/map", "", "Authorization", "Bearer "+owner), 405, "POST")

	wantStatus(t, s.Call(owner, "impct", ""), 404, "impact")
	wantStatus(t, s.Call(owner, "show", `{"symbol":"Plaice"}`), 404, "Place")
	wantStatus(t, s.Call(owner, "context", `{"tsak":"x"}`), 400, "tsak")
	wantStatus(t, s.Call(owner, "context", strings.Repeat("[", 100_000)), 400, "invalid request")
	wantStatus(t, s.Call(owner, "context", `{"files":["../secret.go"]}`), 404, "no symbol or file")
	tooLarge := s.Request("POST", "/v1/tokens", strings.Repeat(" ", 16<<20+1), "Authorization", "Bearer "+owner, "Expect", "100-continue")
	if got, err := http.DefaultClient.Do(tooLarge); err != nil || got.StatusCode != 413 {
		t.Errorf("past the limit: %v, %v", got, err)
	}
}

func TestOnlyListedRootsAreServed(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, shop)
	p.Write("~/site/main.py", "def render(): ...\n")
	p.Write("web/a.py", "")
	p.Commit()
	p.Env = append(p.Env, "CTX_LSP_TOKEN=")
	s := servetest.Start(t, p, "--project", "shop=.", "--project", p.Path("~/site"))
	const tokenFile = "~/.local/share/ctx-lsp/owner.token"
	token := strings.TrimSpace(p.Read(tokenFile))
	if info, _ := os.Stat(p.Path(tokenFile)); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the token's file has mode %v", info.Mode())
	}
	wantStatus(t, s.Call("", "map", ""), 401, "")
	wantStatus(t, s.Call(token, "map", ""), 400, "shop, site")
	wantStatus(t, s.Call(token, "find?project=site", `{"query":"render"}`), 200, "main.py")
	wantStatus(t, s.Call(token, "show?project=site", `{"symbol":"Place"}`), 404, "")
	wantStatus(t, s.Call(token, "remember?project=shop", `{"text":"Prices are in cents."}`), 200, "")
	wantStatus(t, s.Call(token, "memory_list?project=site", ""), 200, `"memories":[]`)
	if _, log := s.Stop(os.Kill); strings.Contains(log, token) {
		t.Errorf("the token was logged:\n%s", log)
	}
	clitest.Contains(t, p.Run("serve", "--listen", "127.0.0.1:0", "--project", "web").Stderr, "all of which would be served")
}

func TestAProjectsFileCannotConfigureTheService(t *testing.T) {
	t.Parallel()
	for _, section := range []string{"proxy: {upstreams: {a: 'http://127.0.0.1:1'}}", "service: {projects: {a: /}}", "ask: {model: a}"} {
		p := clitest.New(t, "-- .ctx-lsp.yaml --\n"+section)
		clitest.Contains(t, p.Run("paths").Stderr, "only the user's config.yaml")
	}
}
