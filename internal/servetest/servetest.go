// Package servetest runs the real `ctx-lsp serve`, and a provider for it to call, on loopback.
package servetest

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

// OwnerToken is the owner's token of a [Service].
const OwnerToken = "the-owner-token-for-tests"

// Service is a running `ctx-lsp serve`. It is killed when the test ends.
type Service struct {
	URL string

	t    testing.TB
	cmd  *exec.Cmd
	log  strings.Builder // whole once read is done
	read sync.WaitGroup
}

// Start runs the service on a free port, and waits until it listens.
func Start(t testing.TB, p *clitest.Project, args ...string) *Service {
	t.Helper()
	s := &Service{t: t, cmd: p.Command(append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)}
	s.cmd.Env = slices.Concat([]string{"CTX_LSP_TOKEN=" + OwnerToken}, p.Env)
	stderr, err := s.cmd.StderrPipe()
	if err == nil {
		err = s.cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Stop(os.Kill) })
	lines := bufio.NewReader(stderr)
	for s.URL == "" {
		line, err := lines.ReadString('\n')
		if s.log.WriteString(line); err != nil {
			t.Fatalf("serve ended:\n%s", &s.log)
		}
		_, s.URL, _ = strings.Cut(strings.TrimSpace(line), "listening on ")
	}
	s.read.Go(func() { _, _ = io.Copy(&s.log, lines) })
	return s
}

// Stop sends a signal, and returns the exit status and all that the service logged.
func (s *Service) Stop(signal os.Signal) (status int, log string) {
	_ = s.cmd.Process.Signal(signal) // It may have ended already.
	s.read.Wait()
	_ = s.cmd.Wait()
	return s.cmd.ProcessState.ExitCode(), s.log.String()
}

// Response is a reply, read to its end.
type Response struct {
	Status int
	Header http.Header
	Body   string
	// Cut says that the body ended in an error.
	Cut bool
}

// Request prepares a request. Headers are names and values in turn.
func (s *Service) Request(method, path, body string, headers ...string) *http.Request {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	for pair := range slices.Chunk(headers, 2) {
		if request.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			request.Host = pair[1]
		}
	}
	return request
}

// Do sends what [Service.Request] prepares. It may be called from any goroutine.
func (s *Service) Do(method, path, body string, headers ...string) Response {
	s.t.Helper()
	response, err := http.DefaultTransport.RoundTrip(s.Request(method, path, body, headers...))
	if err != nil {
		s.t.Errorf("%s %s: %v", method, path, err)
		return Response{}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return Response{Status: response.StatusCode, Header: response.Header, Body: string(text), Cut: err != nil}
}

// Call runs an operation with a token.
func (s *Service) Call(token, operation, request string) Response {
	s.t.Helper()
	return s.Do(http.MethodPost, "/v1/"+operation, request, "Authorization", "Bearer "+token)
}

// OK is Call, requires that it succeeds, and decodes the result.
func (s *Service) OK(result any, token, operation, request string) {
	s.t.Helper()
	response := s.Call(token, operation, request)
	if err := json.Unmarshal([]byte(response.Body), result); err != nil || response.Status != http.StatusOK {
		s.t.Fatalf("%s: status %d, %v\n%s", operation, response.Status, err, response.Body)
	}
}
