// Package pgtest starts a real PostgreSQL server for a test. The server listens
// only on a socket in a private temporary folder, and ends with the test.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

// Password is in every URL, so that tests can check that it is never shown.
const Password = "s3cret-zanzibar"

const superuser = "ctx"

// Server is a PostgreSQL server that belongs to one test.
type Server struct {
	t         testing.TB
	programs  string // the folder of initdb and postgres
	dir       string
	settings  []string
	process   *exec.Cmd
	exited    chan struct{}
	databases atomic.Int64
}

// Start starts a server, with settings such as "fsync=on" added to its command
// line. Without PostgreSQL the test is skipped, or fails in CI.
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("skipped: the test server needs Unix sockets and signals")
	}
	s := &Server{t: t, programs: findPrograms(t), settings: settings}
	var err error
	// The name of t.TempDir can be too long for a socket's path, and its parent is closed to other users.
	s.dir, err = os.MkdirTemp("", "pg")
	s.check(err)
	t.Cleanup(func() {
		s.Stop()
		s.check(os.RemoveAll(s.dir))
	})
	passwordFile := filepath.Join(s.dir, "password")
	s.check(errors.Join(os.WriteFile(passwordFile, []byte(Password), 0o644), handOver(s.dir)))
	initdb := s.command("initdb", "--pgdata=data", "--username="+superuser, "--pwfile="+passwordFile,
		"--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync")
	if output, err := initdb.CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
	s.Resume()
	return s
}

// findPrograms also looks where Debian keeps them, which is not on PATH.
func findPrograms(t testing.TB) string {
	t.Helper()
	if initdb, err := exec.LookPath("initdb"); err == nil {
		if initdb, err = filepath.EvalSymlinks(initdb); err == nil {
			return filepath.Dir(initdb)
		}
	}
	installed, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(installed) == 0 {
		clitest.Missing(t, "PostgreSQL's initdb is not on PATH")
	}
	return filepath.Dir(installed[len(installed)-1])
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.programs, program), args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.dir, []string{"PATH=/usr/bin:/bin", "HOME=" + s.dir}, unprivileged()
	return cmd
}

// Resume starts the server again after [Server.Stop], and waits until it answers.
func (s *Server) Resume() {
	s.t.Helper()
	args := []string{"-D", "data", "-k", s.dir, "--listen_addresses=", "--fsync=off", "--shared_buffers=32MB"}
	for _, setting := range s.settings {
		args = append(args, "--"+setting)
	}
	log, err := os.Create(filepath.Join(s.dir, "log"))
	s.check(err)
	defer log.Close()
	process, exited := s.command("postgres", args...), make(chan struct{})
	process.Stderr = log
	s.check(process.Start())
	s.process, s.exited = process, exited
	go func() {
		_ = process.Wait() // It is stopped by a signal.
		close(exited)
	}()
	deadline := time.After(time.Minute)
	for s.run(s.URL("postgres"), "SELECT") != nil {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-exited:
		case <-deadline:
		}
		text, _ := os.ReadFile(log.Name())
		s.t.Fatalf("postgres did not start:\n%s", text)
	}
}

// Stop ends the server at once, as a crash would: it recovers when it resumes.
func (s *Server) Stop() {
	if s.process != nil {
		_ = s.process.Process.Signal(syscall.SIGQUIT) // It may have ended by itself.
		<-s.exited
		s.process = nil
	}
}

// NewDatabase returns the URL of an empty database.
func (s *Server) NewDatabase(t testing.TB) string {
	t.Helper()
	name := fmt.Sprint("test", s.databases.Add(1))
	s.Exec(t, s.URL("postgres"), "CREATE DATABASE "+name)
	return s.URL(name)
}

// URL leads to a database as its superuser. More options may follow after "&".
func (s *Server) URL(database string) string {
	return fmt.Sprintf("postgres://%s:%s@/%s?port=5432&sslmode=disable&host=%s", superuser, Password, database, url.QueryEscape(s.dir))
}

// Exec runs statements in the database at a URL.
func (s *Server) Exec(t testing.TB, url, statements string) {
	t.Helper()
	if err := s.run(url, statements); err != nil {
		t.Fatal(err)
	}
}

func (s *Server) run(url, statements string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statements)
	return err
}

var aliases atomic.Int64

// Alias returns another URL for the same database. Stores that are opened with
// different URLs share nothing but the server, like those of different processes.
func Alias(url string) string { return fmt.Sprint(url, "&application_name=process", aliases.Add(1)) }

func (s *Server) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
