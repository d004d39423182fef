package cli_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
	"github.com/ctx-lsp/ctx-lsp/internal/pgtest"
	"github.com/ctx-lsp/ctx-lsp/memory"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

const localDatabase = "~/.local/share/ctx-lsp/ctx-lsp.db"

// newTeammate returns a person with a clone of the team's repository.
func newTeammate(t *testing.T) *clitest.Project {
	p := clitest.New(t, "-- refund.py --\ndef refund(order):\n    return order.total\n\ndef cancel(order):\n    refund(order)\n")
	p.Commit()
	p.Git("remote", "add", "origin", "https://example.com/team/shop.git")
	return p
}

func usePostgres(p *clitest.Project, url string) *clitest.Project {
	p.Write("~/.config/ctx-lsp/config.yaml", fmt.Sprintf("memory:\n  long_term:\n    backend: postgres\npostgres:\n  url: %q\n", url))
	return p
}

func activeTexts(p *clitest.Project) string {
	var list engine.MemoriesResult
	p.JSON(&list, "memory", "list")
	var texts []string
	for _, m := range list.Memories {
		texts = append(texts, m.Text)
	}
	return strings.Join(texts, " ")
}

func wantActive(t *testing.T, p *clitest.Project, want string) {
	t.Helper()
	if got := activeTexts(p); got != want {
		t.Errorf("active memories: got %q, want %q", got, want)
	}
}

func TestPostgres(t *testing.T) {
	server := pgtest.Start(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *pgtest.Server)
	}{{"a team", aTeamSharesProjectsButNotGlobalRules}, {"migrate", migrateIsSafeToRepeat}, {"down", theMapOutlivesTheServer}} {
		t.Run(test.name, func(t *testing.T) { test.run(t, server) })
	}
}

func aTeamSharesProjectsButNotGlobalRules(t *testing.T, server *pgtest.Server) {
	url := server.NewDatabase(t)
	one, other := usePostgres(newTeammate(t), url), usePostgres(newTeammate(t), url)
	one.OK("remember", "Refunds go back to the card.")
	one.OK("remember", "--global", "Always answer in Chinese.")
	wantActive(t, other, "Refunds go back to the card.")
	clitest.Contains(t, activeTexts(one), "Chinese")
	if _, err := os.Stat(one.Path(localDatabase)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a local database was made: %v", err)
	}

	other.Git("remote", "set-url", "origin", "https://example.com/fork/shop.git")
	wantActive(t, other, "Refunds go back to the card.")
	other.OK("remember", "The fork drops coupons.")
	if got := activeTexts(one); !strings.Contains(got, "Refunds") || strings.Contains(got, "fork") {
		t.Errorf("after a teammate moved to a fork, the team has %q", got)
	}

	// Two people in a folder of the same path, which is no repository.
	plain, namesake := usePostgres(clitest.New(t, ""), url), usePostgres(clitest.New(t, ""), url)
	namesake.Root = plain.Root
	plain.OK("remember", "This folder is private.")
	wantActive(t, namesake, "")
}

func migrateIsSafeToRepeat(t *testing.T, server *pgtest.Server) {
	p, url := newTeammate(t), server.NewDatabase(t)
	var doomed, outdated engine.RememberResult
	p.JSON(&doomed, "remember", "The office moves in May.")
	p.JSON(&outdated, "remember", "Refunds go back to the card.")
	p.OK("remember", "--global", "Always answer in Chinese.")
	m, err := meter.Open(t.Context(), p.Path(localDatabase), meter.Options{})
	if err != nil {
		t.Fatal(err)
	}
	record := meter.Record{Labels: meter.Labels{Feature: "review", Model: "gpt-5"}, Usage: meter.Usage{Input: 700, Output: 30}}
	if err := errors.Join(m.Add(t.Context(), record, record), m.Close()); err != nil {
		t.Fatal(err)
	}
	memories, usage := p.OK("memory", "export"), p.OK("usage", "--csv")
	clitest.Contains(t, p.Run("migrate").Stderr, "first set memory.long_term.backend")

	clitest.Contains(t, usePostgres(p, url).OK("migrate", "--dry-run"), "Would copy", "2  memories of origin:example.com/team/shop", "2  requests")
	wantActive(t, p, "")
	clitest.Contains(t, p.OK("migrate"), "2  memories of", "1  global rules", "2  requests")
	if got := p.OK("memory", "export"); got != memories {
		t.Errorf("the memories became\n%s\nand were\n%s", got, memories)
	}

	// The team forgets one, while a process that still has the old settings replaces another.
	p.OK("memory", "forget", doomed.Memory.ID)
	p.Write("~/.config/ctx-lsp/config.yaml", "")
	p.OK("remember", "--replaces", outdated.Memory.ID, "Refunds become store credit.")
	var again engine.MigrateResult
	usePostgres(p, url).JSON(&again, "migrate")
	if again.Projects[0].Absorbed != (memory.Absorbed{Added: 1, Present: 2}) || again.Requests != (meter.Copied{Present: 2}) {
		t.Errorf("the second time: %+v", again)
	}
	wantActive(t, usePostgres(newTeammate(t), url), "Refunds become store credit.")
	if got := p.OK("usage", "--csv"); got != usage {
		t.Errorf("the usage became\n%s\nand was\n%s", got, usage)
	}
}

func theMapOutlivesTheServer(t *testing.T, server *pgtest.Server) {
	p := usePostgres(newTeammate(t), server.NewDatabase(t))
	p.OK("remember", "Refunds go back to the card.")
	server.Stop()
	for _, args := range [][]string{{"context", "fix refund"}, {"impact", "refund"}, {"find", "refund"}, {"show", "refund"}, {"map"}} {
		clitest.Contains(t, p.OK(args...), "refund")
	}
	for _, args := range [][]string{{"remember", "Lost?"}, {"recall", "refunds"}, {"usage"}} {
		wantFailure(t, p.Run(args...), "cannot connect to PostgreSQL at ", "check that it is running")
	}
	server.Resume()
	wantActive(t, p, "Refunds go back to the card.")

	wrong := strings.Replace(server.URL("postgres"), pgtest.Password, pgtest.Password+"-typo", 1)
	wantFailure(t, usePostgres(p, wrong).Run("remember", "Lost?"), "check the user and the password")
	wantFailure(t, usePostgres(p, server.URL("absent")).Run("remember", "Lost?"), "create the database")
}

func wantFailure(t *testing.T, r clitest.Result, wants ...string) {
	t.Helper()
	clitest.Contains(t, r.Stderr, wants...)
	if r.Status == 0 || strings.Contains(r.Stdout+r.Stderr, "zanzibar") {
		t.Errorf("want a failure that does not show the password, got %+v", r)
	}
}

func TestASilentPostgresCostsAPackOnlyItsMemories(t *testing.T) {
	t.Parallel()
	silent, err := net.Listen("tcp", "127.0.0.1:0") // The system completes the handshake, and nobody answers.
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	p := usePostgres(newTeammate(t), fmt.Sprintf("postgres://ctx:%s@%s/ctx?connect_timeout=1", pgtest.Password, silent.Addr()))
	clitest.Contains(t, p.OK("context", "fix refund"), "def refund")
	watchdog := time.AfterFunc(time.Minute, func() { silent.Close() })
	defer watchdog.Stop()
	wantFailure(t, p.Run("remember", "Lost?"), "no answer in time")
}

func TestWrongPostgresSettingsNeverShowThePassword(t *testing.T) {
	p := clitest.New(t, "")
	for url, want := range map[string]string{
		"":                                                 "set postgres.url",
		"host=127.0.0.1 password=zanzibar":                 "does not start with postgres://",
		"postgres://u:a@zanzibar@127.0.0.1/db":             "@ out of place",
		"postgres://u:1/zanzibar@127.0.0.1/db":             "@ out of place",
		"postgres://u:zanzibar%zz@127.0.0.1/d":             "malformed",
		"postgres://u:zanzibar/db":                         "malformed",
		"postgres://u:zanzibar@127.0.0.1/db?sslmode=maybe": "an option",
	} {
		wantFailure(t, usePostgres(p, url).Run("remember", "Lost?"), want)
	}
	p.Write("~/.config/ctx-lsp/config.yaml", "memory:\n  long_term:\n    backend: postgres://u:zanzibar@127.0.0.1/db\n")
	wantFailure(t, p.Run("paths"), "unknown value")
	p.Write("~/.config/ctx-lsp/config.yaml", "")
	p.Write(".ctx-lsp.yaml", "postgres:\n  url: postgres://u:zanzibar@127.0.0.1/db\n")
	wantFailure(t, p.Run("paths"), "user")
}
