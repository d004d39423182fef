// Package httpapi offers the engine's operations over HTTP, for many projects
// and people, and hosts the metering proxy.
package httpapi

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/config"
	"github.com/ctx-lsp/ctx-lsp/internal/intake"
	"github.com/ctx-lsp/ctx-lsp/internal/proxy"
)

// farewell is how long a request that was cut has to record itself and answer, before its connection is closed.
const farewell = time.Second

// Options configure a [Server].
type Options struct {
	Dirs    config.Dirs
	Service config.Service
	Proxy   config.Proxy
	// OwnerToken may do everything. If it is empty, one is kept in a file; see [OwnerTokenFile].
	OwnerToken string
	Version    string
	// Warn may be called from any goroutine.
	Warn func(message string)
}

// Server is the service.
type Server struct {
	options  Options
	listener net.Listener
	tokens   *Tokens
	projects projects
	proxy    *proxy.Proxy
	gate     intake.Gate
	pace     intake.Pace
	routes   *http.ServeMux
	// running is read-locked by each request, so that shutdown can wait for all.
	running sync.RWMutex
}

// Listen opens the projects and the port. Follow it with [Server.Serve].
func Listen(options Options) (*Server, error) {
	s := &Server{options: options, tokens: OpenTokens(options.Dirs), gate: intake.Gate{MaxBody: maxBody}}
	var err error
	if s.projects, err = openProjects(options); err != nil {
		return nil, err
	}
	s.proxy, err = proxy.New(proxy.Options{
		Upstreams: options.Proxy.Upstreams, Project: s.projects.named, Warn: options.Warn,
		Authenticate: func(ctx context.Context, token string) (context.Context, error) {
			holder, err := s.admit(token)
			return holder.mark(ctx), err
		},
	})
	if err != nil {
		return nil, err
	}
	if err := s.tokens.setOwner(options.OwnerToken); err != nil {
		return nil, err
	}
	if s.listener, err = s.listen(); err != nil {
		return nil, err
	}
	s.routes = http.NewServeMux()
	s.routes.HandleFunc("/v1/{operation}", s.withToken(http.MethodPost, s.callOperation))
	s.routes.HandleFunc("/v1/projects", s.withToken(http.MethodGet, s.listProjects))
	s.routes.HandleFunc("/openapi.json", s.withToken(http.MethodGet, s.describe))
	s.routes.HandleFunc("/usage", s.withToken(http.MethodGet, s.usagePage))
	s.routes.Handle("GET /{$}", http.RedirectHandler("usage", http.StatusFound))
	s.routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
	})
	s.routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		fail(w, http.StatusNotFound, "there is nothing here; try POST /v1/OPERATION, /usage or /openapi.json")
	})
	return s, nil
}

func (s *Server) listen() (net.Listener, error) {
	settings := s.options.Service
	var secure *tls.Config
	if settings.TLSCert != "" || settings.TLSKey != "" {
		certificate, err := tls.LoadX509KeyPair(string(settings.TLSCert), string(settings.TLSKey))
		if err != nil {
			return nil, fmt.Errorf("service.tls_cert and service.tls_key: %w", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{certificate}}
	}
	listener, err := net.Listen("tcp", settings.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen HOST:PORT", err)
	}
	if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		if token := s.options.OwnerToken; token != "" && len(token) < minPublicToken {
			return nil, errors.Join(fmt.Errorf("beyond loopback, CTX_LSP_TOKEN needs at least %d characters", minPublicToken), listener.Close())
		}
		if secure == nil {
			s.options.Warn("tokens and keys will cross the network in the clear; set service.tls_cert and service.tls_key, or put TLS in front")
		}
	}
	if secure != nil {
		listener = tls.NewListener(listener, secure)
	}
	return listener, nil
}

// URL is where the server listens.
func (s *Server) URL() string {
	if s.options.Service.TLSCert != "" {
		return "https://" + s.listener.Addr().String()
	}
	return "http://" + s.listener.Addr().String()
}

// Serve answers until ctx ends. Requests under way then have the drain time to
// finish; those that do not are cut, and recorded like any cut request.
func (s *Server) Serve(ctx context.Context) error {
	requests, cut := context.WithCancel(context.WithoutCancel(ctx))
	defer cut()
	server := &http.Server{
		Handler:        http.HandlerFunc(s.handle),
		BaseContext:    func(net.Listener) context.Context { return requests },
		ConnState:      limitConnections(s.options.Warn),
		ReadTimeout:    headerTimeout, // The gate gives longer to a body that comes with a token.
		IdleTimeout:    idleTimeout,
		MaxHeaderBytes: maxHeaders,
		ErrorLog:       log.New(warnings(s.options.Warn), "", 0),
	}
	stopFollowing := s.followLogs(ctx)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	drain := time.Duration(s.options.Service.DrainSeconds) * time.Second
	defer time.AfterFunc(drain, cut).Stop()
	patience, giveUp := context.WithTimeout(context.Background(), drain+farewell)
	defer giveUp()
	if server.Shutdown(patience) != nil {
		_ = server.Close() // The listener is closed already, and nothing else can fail.
	}
	stopFollowing()
	s.running.Lock() // It stays locked, as no request may start from here on.
	return errors.Join(err, s.proxy.Close(), s.projects.close())
}

func (s *Server) handle(w http.ResponseWriter, r *http.Request) {
	intake.Distrust(w, r)
	if !s.running.TryRLock() {
		fail(w, http.StatusServiceUnavailable, "the service is shutting down")
		return
	}
	defer s.running.RUnlock()
	if err := s.checkOrigin(r); err != nil {
		w.Header().Set("X-Should-Retry", "false")
		fail(w, http.StatusForbidden, err.Error())
		return
	}
	w.Header().Set("X-Content-Type-Options", "nosniff")
	// The mux would answer an untidy path with a redirect that repeats the token in it.
	if strings.HasPrefix(r.URL.EscapedPath(), proxy.Prefix) {
		// An upstream's page must not run with the authority of this origin.
		w.Header().Set("Content-Security-Policy", "sandbox")
		s.proxy.ServeHTTP(w, r)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	s.routes.ServeHTTP(w, r)
}

// warnings takes the log of an [http.Server].
type warnings func(message string)

func (warn warnings) Write(line []byte) (int, error) {
	warn(strings.TrimSpace(string(line)))
	return len(line), nil
}
