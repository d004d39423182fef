package httpapi_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
	"github.com/ctx-lsp/ctx-lsp/internal/pgtest"
	"github.com/ctx-lsp/ctx-lsp/internal/servetest"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

const (
	trialClients, trialRounds = 200, 6
	// Each call uses nearly all that is held for it, so one call too many passes a limit.
	callOutput, callTokens = 10_000, 10_001
	// The clients ask for 1,200 calls, a quarter of them for reviews.
	dailyCalls, reviewCalls = 800, 150
	killAtCall              = 300
	trialTime               = 40 * time.Second
)

const teamSettings = `
-- ~/.config/ctx-lsp/config.yaml --
memory: {long_term: {backend: postgres}}
postgres: {url: %q}
proxy: {upstreams: {test: %q}}
metering: {budget: {daily: %d, per_feature: {review: %d}}}
`

// newTeamHost returns a machine, with a home and a clone of its own, that shares only the database.
func newTeamHost(t *testing.T, database, provider string) *clitest.Project {
	p := clitest.New(t, fmt.Sprintf(teamSettings, database, provider, dailyCalls*callTokens+callTokens/2, reviewCalls*callTokens+callTokens/2))
	p.Commit()
	p.Git("remote", "add", "origin", "https://example.com/team/shop.git")
	p.Env = append(p.Env, fmt.Sprintf("TZ=Etc/GMT%+d", time.Now().UTC().Hour()-12)) // Midnight would renew the budgets.
	return p
}

// trial is the provider, the clients, and what each side has seen.
type trial struct {
	t        *testing.T
	client   *http.Client
	servers  [2]*servetest.Service
	killed   atomic.Bool
	calls    atomic.Int64 // that reached the provider
	reviews  atomic.Int64 // among them
	refused  atomic.Int64
	cut      atomic.Int64
	mu       sync.Mutex // guards the rest
	replies  []string   // the ids that clients were given
	memories []string
}

func TestTwoServersOnePostgresOneKilled(t *testing.T) {
	server := pgtest.Start(t, "fsync=on")
	database := server.NewDatabase(t)
	r := &trial{t: t, client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: trialClients}}}
	defer r.client.CloseIdleConnections()
	provider := httptest.NewServer(http.HandlerFunc(r.provide))
	defer provider.Close()
	for i := range r.servers {
		r.servers[i] = servetest.Start(t, newTeamHost(t, database, provider.URL))
	}

	ctx, cancel := context.WithTimeout(t.Context(), trialTime)
	defer cancel()
	started := time.Now()
	var clients sync.WaitGroup
	for client := range trialClients {
		clients.Go(func() { r.work(ctx, client) })
	}
	clients.Wait()
	took := time.Since(started)

	// What was acknowledged must also outlive the other server, and a crash of the database.
	r.servers[1].Stop(os.Kill)
	server.Stop()
	server.Resume()
	unsettled := r.checkLedger(database)
	r.checkMemories(newTeamHost(t, database, provider.URL))

	calls, reviews := r.calls.Load(), r.reviews.Load()
	t.Logf("in %v: %d of %d calls and %d of %d reviews sent, %d refused, %d requests cut; %d replies and %d memories acknowledged; %d calls never settled",
		took.Round(time.Millisecond), calls, dailyCalls, reviews, reviewCalls, r.refused.Load(), r.cut.Load(), len(r.replies), len(r.memories), unsettled)
	if calls > dailyCalls || reviews > reviewCalls {
		t.Error("a budget was overshot")
	}
	// Half of the clients may have had a hold, but no call yet, when their server died.
	if calls < dailyCalls-trialClients/2 || r.refused.Load() == 0 || r.cut.Load() == 0 || len(r.memories) < trialClients {
		t.Error("the trial did not reach the limit, or the kill cut nothing")
	}
}

// provide kills the first server in the middle of one of its calls.
func (r *trial) provide(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	n := r.calls.Add(1)
	if strings.Contains(string(body), "review") {
		r.reviews.Add(1)
	}
	if n >= killAtCall && strings.Contains(string(body), "via 0") && r.killed.CompareAndSwap(false, true) {
		r.servers[0].Stop(os.Kill)
	}
	time.Sleep(20 * time.Millisecond)
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"id":"msg_%d","type":"message","model":"claude-sonnet-4-5","content":[{"type":"text","text":"ok"}],`+
		`"usage":{"input_tokens":%d,"output_tokens":%d}}`, n, callTokens-callOutput, callOutput)
}

func (r *trial) work(ctx context.Context, client int) {
	server, feature := client%2, "chat"
	if client%8 < 2 {
		feature = "review"
	}
	for round := range trialRounds {
		var reply struct {
			ID     string
			Memory struct{ ID string }
		}
		call := fmt.Sprintf(`{"model":"claude-sonnet-4-5","max_tokens":%d,"messages":[{"role":"user","content":"%s via %d"}]}`, callOutput, feature, server)
		if r.post(ctx, &server, "/proxy/test/v1/messages", feature, call, &reply) {
			r.note(&r.replies, reply.ID)
		}
		fact := fmt.Sprintf(`{"text":"Client %d finished round %d."}`, client, round)
		if (client/2+round)%3 == 0 && r.post(ctx, &server, "/v1/remember", "", fact, &reply) {
			r.note(&r.memories, reply.Memory.ID)
		}
	}
}

func (r *trial) note(list *[]string, id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*list = append(*list, id)
}

// post reports whether a request was acknowledged. A client whose server has died moves to the other.
func (r *trial) post(ctx context.Context, server *int, path, feature, body string, reply any) bool {
	request := r.servers[*server].Request(http.MethodPost, path, body,
		"Authorization", "Bearer "+owner, "X-Ctx-Token", owner, "X-Ctx-Feature", feature, "Content-Type", "application/json")
	var text []byte
	response, err := r.client.Do(request.WithContext(ctx))
	if err == nil {
		defer response.Body.Close()
		text, err = io.ReadAll(response.Body)
	}
	switch {
	case err != nil && *server == 0 && r.killed.Load():
		r.cut.Add(1)
		*server = 1
	case err != nil:
		r.t.Errorf("%s: %v", path, err)
	case response.StatusCode == http.StatusOK:
		return json.Unmarshal(text, reply) == nil
	case strings.Contains(string(text), "budget has no room") || strings.Contains(string(text), "budget is used up"):
		r.refused.Add(1)
	default:
		r.t.Errorf("%s: status %d: %s", path, response.StatusCode, text)
	}
	return false
}

// checkLedger returns how many calls reached the provider and not the ledger.
func (r *trial) checkLedger(database string) (unsettled int64) {
	ledger, err := meter.OpenPostgres(r.t.Context(), database)
	if err != nil {
		r.t.Fatal(err)
	}
	defer ledger.Close()
	tokens, records := map[meter.RequestID]int64{}, int64(0)
	err = meter.New(ledger, meter.Options{}).Records(r.t.Context(), meter.Filter{}, func(record *meter.Record) {
		tokens[record.ID] += record.Usage.Budgeted()
		records++
	})
	if err != nil || records > r.calls.Load() {
		r.t.Errorf("%d records of %d calls: %v", records, r.calls.Load(), err)
	}
	for _, id := range r.replies {
		if got := tokens[meter.IDOf(id)]; got != callTokens {
			r.t.Errorf("the acknowledged reply %s has %d tokens in the ledger", id, got)
		}
	}
	return r.calls.Load() - records
}

func (r *trial) checkMemories(p *clitest.Project) {
	var list engine.MemoriesResult
	p.JSON(&list, "memory", "list", "--all")
	stored := map[string]bool{}
	for _, m := range list.Memories {
		stored[m.ID] = true
	}
	for _, id := range r.memories {
		if !stored[id] {
			r.t.Errorf("the acknowledged memory %s is lost, or was given out twice", id)
		}
		delete(stored, id)
	}
}

func TestTheServiceOutlivesItsDatabase(t *testing.T) {
	server, provider := pgtest.Start(t), &servetest.Provider{}
	upstream := httptest.NewServer(provider)
	defer upstream.Close()
	p := newTeamHost(t, server.NewDatabase(t), upstream.URL)
	p.Write("refund.py", "def refund(order): pass\n")
	s := servetest.Start(t, p)
	const fact, chat = `{"text":"Refunds go back to the card."}`, `{"model":"gpt-5","messages":[{"role":"user","content":"hi"}]}`
	call := func() servetest.Response {
		return s.Do(http.MethodPost, "/proxy/test/v1/chat/completions", chat, "X-Ctx-Token", owner, "X-Ctx-Feature", "chat")
	}
	wantStatus(t, s.Call(owner, "remember", fact), 200, "Refunds")
	wantStatus(t, call(), 200, "chatcmpl")

	server.Stop()
	wantStatus(t, s.Call(owner, "context", `{"task":"refund"}`), 200, "def refund")
	wantStatus(t, s.Call(owner, "remember", fact), 503, "cannot connect to PostgreSQL")
	if refusal := call(); refusal.Status == 200 || provider.Calls.Load() != 1 {
		t.Errorf("a call went out unchecked: %+v", refusal)
	}

	server.Resume()
	// On a slow machine the service may take a moment to learn that the outage is over.
	for deadline := time.Now().Add(10 * time.Second); call().Status != 200 && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
	}
	wantStatus(t, s.Call(owner, "recall", `{"query":"refund"}`), 200, "card")
	wantStatus(t, s.Call(owner, "usage", `{}`), 200, `"requests":2`)
	if _, log := s.Stop(os.Kill); strings.Contains(log, pgtest.Password) {
		t.Errorf("the log shows the password:\n%s", log)
	}
}

func TestANewcomersLimitLeavesTheTeamsRaise(t *testing.T) {
	t.Parallel()
	settings := fmt.Sprintf("-- ~/.config/ctx-lsp/config.yaml --\nmemory: {long_term: {backend: postgres}}\npostgres: {url: %q}\n", pgtest.Start(t).NewDatabase(t))
	first, newcomer := clitest.New(t, settings), clitest.New(t, settings)
	first.OK("budget", "set", "daily", "20usd")
	first.OK("budget", "raise", "5usd", "--for", "1h")
	clitest.Contains(t, newcomer.OK("budget", "set", "daily", "20usd")+first.OK("budget"), "raised by $5.00")
}
