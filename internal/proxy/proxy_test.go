package proxy_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
	"github.com/ctx-lsp/ctx-lsp/internal/servetest"
)

func TestStreamsPassUnbufferedAndUnchanged(t *testing.T) {
	t.Parallel()
	received := make(chan struct{}, 16)
	r := start(t, &servetest.Provider{Between: func(r *http.Request, event int) {
		if event == 1 { // The rest is not sent until the client has the first.
			select {
			case <-received:
			case <-r.Context().Done():
			}
		}
	}}, "")
	for n, c := range []struct{ path, model, body string }{
		{"/v1/messages", "claude-sonnet-4-5", claudeStream},
		{"/v1/chat/completions", "gpt-4o", chatStream},
		{"/v1/chat/completions", "gpt-4o", `{"stream_options":{"include_usage":true},` + chatStream[1:]},
		{"/v1/responses", "gpt-4o", `{"model":"gpt-4o","stream":true,"input":"Hi"}`},
		{geminiModel + ":streamGenerateContent", "", geminiBody},
	} {
		_, events := servetest.Replies(c.path, c.model, int64(n+1), strings.Contains(c.body, "include_usage"))
		response := r.open(c.path+"?alt=sse", c.body)
		first := make([]byte, len(events[0]))
		_, _ = io.ReadFull(response.Body, first)
		received <- struct{}{}
		rest, err := io.ReadAll(response.Body)
		if got, want := string(first)+string(rest), strings.Join(events, ""); got != want || err != nil {
			t.Errorf("%s: %v\n%s\nwant\n%s", c.path, err, got, want)
		}
	}
	r.wantTotal(exactly(5))
}

func (r *rig) open(path, body string) *http.Response {
	r.t.Helper()
	response, err := http.DefaultClient.Do(r.Request(http.MethodPost, "/proxy/up"+path, body, "X-Ctx-Token", servetest.OwnerToken))
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { response.Body.Close() })
	return response
}

func TestRequestsArriveAsSentAndLeaveNoSecretBehind(t *testing.T) {
	t.Parallel()
	seen := make(chan string, 1)
	r := start(t, &servetest.Provider{Before: func(w http.ResponseWriter, r *http.Request, body []byte) bool {
		w.Header().Set("Connection", "close") // A request that dies on a kept connection may have arrived, and is charged.
		seen <- fmt.Sprintln(r.RequestURI, r.Header, string(body))
		return false
	}}, "")
	token := strings.TrimSpace(r.project.OK("serve", "token", "add", "Ada", "--agent"))
	r.Do(http.MethodPost, "/proxy/up/token="+token+"/feature=%E5%AE%A1%E6%9F%A5//v1/messages?beta=true&key=sk-secret", claudeBody,
		"X-Api-Key", "sk-secret", "Anthropic-Beta", "a,b", "X-Ctx-Project", "project", "User-Agent", "claude-cli/2", "X-Claude-Code-Session-Id", "s1")
	got := <-seen
	clitest.Contains(t, got, "/v1/messages?beta=true&key=sk-secret map", "X-Api-Key:[sk-secret]", "Anthropic-Beta:[a,b]", claudeBody)
	if strings.Contains(got, token) || strings.Contains(got, "X-Ctx") {
		t.Errorf("the provider was told of the proxy: %s", got)
	}
	rows, _ := r.usage("person,project,feature,agent,session")
	if got := rows[0]; got.Person != "Ada" || got.Project != r.project.Root || got.Feature != "审查" || got.Agent != "claude" || got.Session != "s1" {
		t.Errorf("labels: %+v", got)
	}
	if user := rows[0].Split["user"].Tokens; user != servetest.Input+servetest.CacheRead {
		t.Errorf("the user's part is %d tokens", user)
	}

	r.upstream.Close()
	down := r.post("/v1/messages?key=sk-secret", claudeBody)
	_, log := r.Stop(os.Kill)
	left := log + down.Body
	_ = filepath.WalkDir(r.project.Home, func(path string, _ fs.DirEntry, _ error) error {
		text, _ := os.ReadFile(path)
		left += string(text)
		return nil
	})
	for _, secret := range []string{"sk-secret", "private prompt", token, servetest.OwnerToken} {
		if strings.Contains(left, secret) {
			t.Errorf("%q was stored or logged", secret)
		}
	}
	want := exactly(1)
	want.Requests, want.Failed = 2, 1
	if r.wantTotal(want); down.Status != http.StatusBadGateway {
		t.Errorf("with the upstream down: %+v", down)
	}
}

func TestRefusalsTakeEachClientsForm(t *testing.T) {
	t.Parallel()
	r := start(t, &servetest.Provider{}, "metering: {budget: {daily: 40, per_feature: {paid: $1}}}")
	for _, c := range []struct {
		path, body, feature string
		status              int
		want                string
	}{
		{"/v1/messages", claudeStream, "", 429, `"type":"billing_error"`},
		{"/v1/chat/completions", chatStream, "", 400, `"code":"budget_exceeded"`},
		{geminiModel + ":generateContent", geminiBody, "", 400, `"status":"FAILED_PRECONDITION"`},
		{"/v1/chat/completions", `{"model":"gpt-4o","max_tokens":10,"n":5}`, "", 400, "no room"},
		{"/v1/responses", `{"model":"mystery","max_output_tokens":1}`, "paid", 400, "has no price"},
		{"/v1/responses", `{"model":"gpt-4o","max_output_tokens":1,"background":true}`, "", 400, "cannot be checked"},
		{"/v1/messages/batches", `{}`, "", 400, "cannot be checked"},
		{"/v1/messages", `{"model":"a","max_tokens":1,"model":"b"}`, "", 400, "twice"},
		{"/v1/messages", `{"model":`, "", 400, "not valid JSON"},
		{"/v1/messages", claudeBody, strings.Repeat("x", 201), 400, "a feature is one line"},
		{"/%2e%2e/v1/messages", claudeBody, "", 400, "below the upstream"},
		{"/v1/token=secret/messages", claudeBody, "", 400, "right after the upstream"},
		{"/tag=x/v1/messages", claudeBody, "", 400, "can set token, feature"},
		{"/project=other/v1/messages", claudeBody, "", 404, "no project is served"},
		{"stream/v1/messages", claudeBody, "", 404, "no upstream is named"},
	} {
		got := r.post(c.path, c.body, "X-Ctx-Feature", c.feature)
		if got.Status != c.status || got.Header.Get("X-Should-Retry") != "false" || !strings.Contains(got.Body, c.want) {
			t.Errorf("%s %s: %+v", c.path, c.body, got)
		}
	}
	if got := r.post("/v1/messages", claudeBody, "X-Ctx-Token", "wrong"); got.Status != 401 || !strings.Contains(got.Body, "authentication_error") {
		t.Errorf("a wrong token: %+v", got)
	}
	if got := r.Do(http.MethodGet, "/proxy/up/v1/responses", "", "X-Ctx-Token", servetest.OwnerToken, "Upgrade", "websocket"); got.Status != 426 {
		t.Errorf("a WebSocket: %+v", got)
	}
	if r.wantTotal(counts{}); r.provider.Calls.Load() != 0 {
		t.Errorf("the provider had %d calls", r.provider.Calls.Load())
	}
	if got := r.post("/v1/messages/count_tokens", claudeBody); got.Status != 200 {
		t.Errorf("a free request: %+v", got)
	}

	// Settings that cannot be read may hold a limit.
	r.project.Write(".ctx-lsp.yaml", "metering: {budget: {daily: lots}}")
	if got := r.post("/v1/messages", `{"max_tokens":1}`); got.Status != 429 || !strings.Contains(got.Body, "cannot be metered") {
		t.Errorf("with broken settings: %+v", got)
	}
}

func TestDowngradeStaysWithinAVendor(t *testing.T) {
	t.Parallel()
	r := start(t, &servetest.Provider{}, "metering: {budget: {daily: 10, downgrade_to: claude-haiku-4-5}}")
	got := r.post("/v1/messages", claudeBody)
	if got.Header.Get("X-Ctx-Downgraded-From") != "claude-sonnet-4-5" || !strings.Contains(got.Body, `"model":"claude-haiku-4-5"`) {
		t.Errorf("downgrade: %+v", got)
	}
	if got := r.post("/v1/chat/completions", chatStream); got.Status != 400 {
		t.Errorf("OpenAI has no Claude, but: %+v", got)
	}
	rows, _ := r.usage("model,downgraded_from")
	if len(rows) != 1 || rows[0].Model != "claude-haiku-4-5" || rows[0].DowngradedFrom != "claude-sonnet-4-5" || rows[0].counts != exactly(1) {
		t.Errorf("usage: %+v", rows)
	}
}

func TestConcurrentClientsCannotOvershoot(t *testing.T) {
	t.Parallel()
	const limit, each = 2000, servetest.Input + servetest.Output
	r := start(t, &servetest.Provider{}, fmt.Sprintf("metering: {budget: {daily: %d}}", limit))
	body := strings.Replace(claudeBody, "a private prompt", strings.Repeat("word ", servetest.Input), 1)
	var clients sync.WaitGroup
	for range 40 {
		clients.Go(func() { r.post("/v1/messages", body) })
	}
	clients.Wait()
	for r.post("/v1/messages", body).Status == 200 {
	}
	served := r.provider.Calls.Load()
	if r.wantTotal(exactly(served)); served*each > limit || served*each < limit-2*each {
		t.Errorf("%d requests of %d tokens passed a limit of %d", served, each, limit)
	}
}

func TestACutStreamIsChargedAnEstimate(t *testing.T) {
	t.Parallel()
	r := start(t, &servetest.Provider{Between: func(r *http.Request, event int) {
		if event == 1 && strings.Contains(r.URL.Path, "chat") {
			panic(http.ErrAbortHandler)
		}
	}}, "")
	if got := r.post("/v1/chat/completions", chatStream); !got.Cut || !strings.Contains(got.Body, "Hello,") {
		t.Errorf("the client must see the cut: %+v", got)
	}
	// "a private prompt" and its framing; "Hello,".
	r.wantTotal(counts{Requests: 1, Failed: 1, Estimated: 1, Input: 3 + 4, Output: 2})
}

func TestShutdownLosesNoRecord(t *testing.T) {
	if t.Parallel(); runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM")
	}
	r := start(t, &servetest.Provider{Between: func(r *http.Request, event int) {
		if event == 3 && r.URL.RawQuery == "slow" {
			time.Sleep(300 * time.Millisecond)
		} else if event == 3 {
			<-r.Context().Done()
		}
	}}, "service: {drain_seconds: 2}\nmetering: {budget: {daily: 1M}}")
	var streams []*http.Response
	for _, query := range []string{"?abandoned", "?stuck", "?slow"} {
		stream := r.open("/v1/messages"+query, claudeStream)
		for lines := bufio.NewScanner(stream.Body); lines.Scan() && !strings.Contains(lines.Text(), "Hello"); {
		}
		streams = append(streams, stream)
	}
	streams[0].Body.Close()
	if status, log := r.Stop(syscall.SIGTERM); status != 0 {
		t.Errorf("exit status %d\n%s", status, log)
	}
	want := exactly(3)
	want.Failed, want.Estimated, want.Output = 2, 2, servetest.Output+2*2
	r.wantTotal(want)
	var budget struct {
		Budgets []struct{ Held struct{ Tokens int64 } }
	}
	if r.project.JSON(&budget, "budget"); budget.Budgets[0].Held.Tokens != 0 {
		t.Errorf("still held: %+v", budget)
	}
}

func TestARequestAlsoInALogCountsOnce(t *testing.T) {
	t.Parallel()
	r := start(t, &servetest.Provider{}, "")
	r.post("/v1/messages", claudeStream, "X-Ctx-Feature", "review")
	r.post(geminiModel+":generateContent", geminiBody, "X-Ctx-Feature", "review", "User-Agent", "GeminiCLI/1")
	now := time.Now().UTC().Format(time.RFC3339)
	r.project.Write("~/.claude/projects/p/s1.jsonl", `{"type":"assistant","timestamp":"`+now+`","sessionId":"s1","message":`+
		`{"id":"msg_1","model":"claude-sonnet-4-5","usage":{"input_tokens":100,"cache_read_input_tokens":400,"output_tokens":1}}}`+"\n")
	r.project.Write("~/.gemini/tmp/p/chats/session-1.jsonl", `{"sessionId":"s2"}`+"\n"+`{"type":"gemini","id":"m1","timestamp":"`+now+
		`","model":"gemini-2.5-pro","tokens":{"input":500,"cached":400,"output":20,"thoughts":10}}`+"\n")
	rows, total := r.usage("feature,session")
	if total.counts != exactly(2) || len(rows) != 2 || rows[0].Session == "" || rows[1].Session == "" || rows[0].Feature+rows[1].Feature != "reviewreview" {
		t.Errorf("usage: %+v", rows)
	}
}

func TestUpstreamsThatDifferFromTheProviders(t *testing.T) {
	t.Parallel()
	r := start(t, &servetest.Provider{Before: func(w http.ResponseWriter, r *http.Request, body []byte) bool {
		whole, _ := servetest.Replies(r.URL.Path, "claude-sonnet-4-5", 1, false)
		switch r.URL.RawQuery {
		case "one-id", "compressed":
			_, _ = io.WriteString(w, whole)
		case "gzip":
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = io.WriteString(w, gzipped(whole))
		case "redirect":
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		case "busy":
			w.Header().Set("Retry-After", "7")
			http.Error(w, "overloaded", 529)
		case "strict":
			if !bytes.Contains(body, []byte("stream_options")) {
				return false
			}
			http.Error(w, "unknown field stream_options", http.StatusUnprocessableEntity)
		}
		return true
	}}, "")
	encoder, _ := zstd.NewWriter(nil)
	for _, got := range []servetest.Response{
		r.post("/v1/messages?one-id", claudeBody), r.post("/v1/messages?one-id", claudeBody),
		r.post("/v1/messages?gzip", claudeBody, "Accept-Encoding", "br, gzip"),
		r.post("/v1/messages?compressed", gzipped(claudeBody), "Content-Encoding", "gzip"),
		r.post("/v1/messages?compressed", string(encoder.EncodeAll([]byte(claudeBody), nil)), "Content-Encoding", "zstd"),
	} {
		clitest.Contains(t, got.Body, servetest.Answer)
	}
	r.wantTotal(exactly(5))

	if got := r.post("/v1/messages?redirect", claudeBody); got.Status != 502 || got.Header.Get("Location") != "" {
		t.Errorf("a redirect: %+v", got)
	}
	if got := r.post("/v1/messages?busy", claudeBody); got.Status != 529 || got.Header.Get("Retry-After") != "7" || got.Body != "overloaded\n" {
		t.Errorf("an error: %+v", got)
	}
	clitest.Contains(t, r.post("/v1/chat/completions?strict", chatStream).Body, "[DONE]")
	if _, total := r.usage("model"); total.Requests != 8 || total.Failed != 2 || total.Estimated != 1 {
		t.Errorf("usage: %+v", total)
	}
	bomb := gzipped(strings.Repeat(" ", 64<<20+1))
	if got := r.post("/v1/messages", bomb, "Content-Encoding", "gzip"); got.Status != 413 {
		t.Errorf("past the limit: %+v", got)
	}
}

func gzipped(text string) string {
	var packed strings.Builder
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = io.WriteString(w, text)
	w.Close()
	return packed.String()
}
