package pg

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/db"
)

func TestOnlyTheFirstCallerWaitsOutASilentServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config, err := parseURL("postgres://ctx@127.0.0.1/ctx?sslmode=disable")
		if err != nil {
			t.Fatal(err)
		}
		var refusing atomic.Bool
		config.ConnConfig.DialFunc = func(ctx context.Context, _, _ string) (net.Conn, error) {
			if refusing.Load() {
				return nil, errors.New("refused")
			}
			<-ctx.Done()
			return nil, ctx.Err()
		}
		s := &server{name: "the server", config: config, turns: map[string]db.Turn{}}
		pool, _, err := s.join("notes")
		if err != nil {
			t.Fatal(err)
		}
		defer s.leave()
		wantWait := func(want time.Duration) {
			t.Helper()
			started := time.Now()
			_, err := s.begin(t.Context(), pool, "BEGIN")
			if _, down := errors.AsType[*DownError](err); !down || time.Since(started) != want {
				t.Errorf("got %v after %v, want an outage after %v", err, time.Since(started), want)
			}
		}
		wantWait(answerTimeout)
		wantWait(0)
		time.Sleep(time.Hour)
		wantWait(patience)
		wantWait(0)

		refusing.Store(true)
		time.Sleep(time.Hour)
		wantWait(0)
		if s.outage.Load() != nil {
			t.Error("the outage outlived an answer")
		}
	})
}
