package cli_test

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
	"github.com/ctx-lsp/ctx-lsp/internal/servetest"
)

func askProject(t *testing.T, provider *servetest.Provider, settings string) *clitest.Project {
	t.Helper()
	upstream := httptest.NewServer(provider)
	t.Cleanup(upstream.Close)
	p := clitest.New(t, "-- orders.go --\npackage shop\n\nfunc PlaceOrder() {}\n")
	p.Write("~/.config/ctx-lsp/config.yaml", fmt.Sprintf("ask: {url: %q, key_env: MODEL_KEY, %s}", upstream.URL, settings))
	p.Env = append(p.Env, "MODEL_KEY=sk-secret")
	return p
}

type askTotals struct{ Requests, Input, Output, Failed, Estimated int }

func askUsage(p *clitest.Project) askTotals {
	var report struct{ Total askTotals }
	p.JSON(&report, "usage", "--feature", "fix")
	return report.Total
}

func TestAskStreamsFromEitherAPI(t *testing.T) {
	t.Parallel()
	for model, wants := range map[string][]string{
		"claude-sonnet-4-6": {"/v1/messages", "X-Api-Key:[sk-secret]", `"max_tokens":4096`},
		"gpt-5.2":           {"/v1/chat/completions", "Bearer sk-secret", `"max_completion_tokens":4096`},
		"qwen3-coder":       {"/v1/chat/completions", `"max_tokens":4096`},
	} {
		seen := make(chan string, 3)
		p := askProject(t, &servetest.Provider{Before: func(_ http.ResponseWriter, r *http.Request, body []byte) bool {
			seen <- fmt.Sprint(r.URL.Path, r.Header, string(body))
			return false
		}}, "model: "+model)
		got := p.Run("ask", "--feature", "fix", "why is PlaceOrder empty?")
		if got.Stdout != servetest.Answer+"\n" || got.Status != 0 {
			t.Fatalf("%s: %+v", model, got)
		}
		clitest.Contains(t, got.Stderr, model+": 500 tokens in, 30 out")
		clitest.Contains(t, <-seen, append(wants, "func PlaceOrder()", "why is PlaceOrder empty?")...)

		p.Write("turn.json", "\ufeff"+p.OK("ask", "--feature", "fix", "--json", "the first question"))
		<-seen
		p.OK("ask", "--feature", "fix", "--history", "turn.json", "and then?")
		clitest.Contains(t, <-seen, `{"role":"user","content":"the first question"},{"role":"assistant","content":"`+servetest.Answer)
		if total := askUsage(p); total != (askTotals{Requests: 3, Input: 3 * servetest.Input, Output: 3 * servetest.Output}) {
			t.Errorf("%s: %+v", model, total)
		}
	}
}

func TestAskSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	want := func(p *clitest.Project, status int, text string, args ...string) {
		t.Helper()
		got := p.Run(append([]string{"ask", "PlaceOrder"}, args...)...)
		if got.Status != status || !strings.Contains(got.Stderr, text) || strings.Contains(got.Stderr, "sk-secret") {
			t.Errorf("%q: %+v, want status %d and %q", args, got, status, text)
		}
	}
	want(clitest.New(t, ""), 1, "url: http://localhost:11434/v1", "--feature", "fix")

	provider := &servetest.Provider{Before: func(w http.ResponseWriter, r *http.Request, body []byte) bool {
		switch text := string(body); {
		case strings.Contains(text, `"model":"denied"`):
			http.Error(w, `{"error":{"message":"no such key: sk-secret"}}`, http.StatusUnauthorized)
		case strings.Contains(text, `"model":"moved"`):
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		case strings.Contains(text, `"model":"page"`):
			fmt.Fprint(w, "<html>Welcome</html>")
		default:
			fmt.Fprint(w, "data: {\"choices\":[{\"delta\":{\"content\":\"Half\"}}]}\n\n")
		}
		return true
	}}
	p := askProject(t, provider, "model: cut")
	want(p, 2, "feature tag")
	want(p, 1, "401 Unauthorized: no such key: [key]", "--feature", "fix", "--model", "denied")
	want(p, 1, "307", "--feature", "fix", "--model", "moved")
	want(p, 1, "check ask.url", "--feature", "fix", "--model", "page")
	want(p, 1, "cut short", "--feature", "fix")
	p.OK("budget", "set", "daily", "1k")
	want(p, 3, "budget raise daily", "--feature", "fix")
	if total := askUsage(p); total.Requests != 4 || total.Failed != 4 || total.Estimated != 1 || total.Output != 1 || provider.Calls.Load() != 4 {
		t.Errorf("%+v after %d calls", total, provider.Calls.Load())
	}
}

func TestAskRecordsAnAnswerThatNobodyWaitsFor(t *testing.T) {
	if t.Parallel(); runtime.GOOS == "windows" {
		t.Skip("Windows cannot send an interrupt")
	}
	for _, closePipe := range []bool{false, true} {
		left := make(chan struct{})
		p := askProject(t, &servetest.Provider{Between: func(r *http.Request, event int) {
			switch event {
			case 3:
				<-left
			case 5:
				<-r.Context().Done()
			}
		}}, "model: claude-sonnet-4-6")
		cmd := p.Command("ask", "--feature", "fix", "PlaceOrder")
		stdout, err := cmd.StdoutPipe()
		if err != nil || cmd.Start() != nil {
			t.Fatal("cannot start", err)
		}
		if first, err := bufio.NewReader(stdout).ReadString(','); first != "Hello," {
			t.Errorf("the answer did not stream: %q, %v", first, err)
		}
		if closePipe {
			stdout.Close()
		} else {
			_ = cmd.Process.Signal(os.Interrupt)
		}
		close(left)
		_ = cmd.Wait()
		if total := askUsage(p); total.Requests != 1 || total.Estimated != 1 || total.Input != servetest.Input || total.Output == 0 {
			t.Errorf("closed pipe %v: %+v", closePipe, total)
		}
	}
}
