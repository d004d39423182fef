package httpapi_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
	"github.com/ctx-lsp/ctx-lsp/internal/servetest"
)

// dial opens a connection and sends the start of a request.
func dial(t *testing.T, s *servetest.Service, start string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	_, _ = io.WriteString(conn, start) // The answer tells of a failure.
	return conn
}

func answerOn(t *testing.T, conn net.Conn) servetest.Response {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	body, _ := io.ReadAll(response.Body)
	return servetest.Response{Status: response.StatusCode, Body: string(body)}
}

func TestLargeAndSlowRequestsLeaveRoomForOthers(t *testing.T) {
	t.Parallel()
	s := servetest.Start(t, clitest.New(t, shop))
	const head = "POST /v1/tokens HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n%s\r\n"
	large := fmt.Sprintf(head, owner, 16<<20, "Expect: 100-continue\r\n")
	for range 4 {
		wantStatus(t, answerOn(t, dial(t, s, large)), http.StatusContinue, "")
	}
	wantStatus(t, answerOn(t, dial(t, s, large)), 503, "too many large requests")
	wantStatus(t, answerOn(t, dial(t, s, fmt.Sprintf(head, "wrong", 99, ""))), 401, "token")
	wantStatus(t, answerOn(t, dial(t, s, fmt.Sprintf(head, owner, 0, "X: "+strings.Repeat("a", 40<<10)+"\r\n"))), 431, "")
	wantStatus(t, s.Call(owner, "tokens", "\xff\xfe{\x00}\x00"), 200, "")
	if got := s.Call(owner, "show", `{"symbol":"`+strings.Repeat("a", 50_000)+`"}`); got.Status < 400 || len(got.Body) > 5000 {
		t.Errorf("status %d, with %d bytes", got.Status, len(got.Body))
	}
}

func TestConnectionsBeyondTheLimitAreTurnedAway(t *testing.T) {
	t.Parallel()
	s := servetest.Start(t, clitest.New(t, shop))
	const health = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
	var last net.Conn
	for range 2048 {
		last = dial(t, s, health)
		wantStatus(t, answerOn(t, last), 200, "ok")
	}
	wantStatus(t, answerOn(t, dial(t, s, "")), 503, "limit of 2048 connections")
	last.Close()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		response, err := http.ReadResponse(bufio.NewReader(dial(t, s, health)), nil)
		if err == nil && response.StatusCode == http.StatusOK {
			break
		}
		if time.Now().After(deadline) {
			t.Fatal("a closed connection made no room")
		}
	}
}
