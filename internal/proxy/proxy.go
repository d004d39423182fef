// Package proxy meters the calls that any tool makes to a model's API, and
// holds them to budgets. It stores and logs neither keys nor prompts.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/config"
	"github.com/ctx-lsp/ctx-lsp/internal/intake"
	"github.com/ctx-lsp/ctx-lsp/internal/wire"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

// Prefix starts the path of every request to the proxy.
const Prefix = "/proxy/"

// maxBody is twice what Anthropic accepts.
const maxBody = 64 << 20

// Options configure a [Proxy].
type Options struct {
	Upstreams map[string]config.WebAddress
	// Authenticate returns ctx marked with the holder of a token. It may fail with [intake.ErrTooOften].
	Authenticate func(ctx context.Context, token string) (context.Context, error)
	// Project returns a project's engine. The name may be empty.
	Project func(name string) (*engine.Engine, error)
	Warn    func(message string)
}

// Proxy is an [http.Handler] for the paths under [Prefix].
type Proxy struct {
	options   Options
	upstreams map[string]*url.URL
	transport *http.Transport
	gate      intake.Gate
	backlog   backlog
}

// New returns a proxy, which must be closed.
func New(options Options) (*Proxy, error) {
	p := &Proxy{options: options, upstreams: map[string]*url.URL{}, transport: http.DefaultTransport.(*http.Transport).Clone()}
	p.transport.MaxIdleConns, p.transport.MaxIdleConnsPerHost = 1024, 256
	p.gate.MaxBody, p.backlog.warn = maxBody, options.Warn
	for name, address := range options.Upstreams {
		base, err := url.Parse(string(address))
		if err != nil || base.Host == "" || name == "" || url.PathEscape(name) != name {
			return nil, fmt.Errorf("proxy.upstreams.%s: want a name of letters, digits and dashes, and a base URL", name)
		}
		p.upstreams[name] = base
	}
	return p, nil
}

// Close makes a last attempt at the records that could not be written. Call it once no request is running.
func (p *Proxy) Close() error {
	p.transport.CloseIdleConnections()
	return p.backlog.close()
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	dialect := wire.Dialect(r)
	route, routeErr := parseRoute(r)
	ctx, err := p.options.Authenticate(r.Context(), route.token)
	if errors.Is(err, intake.ErrTooOften) {
		dialect.Fail(w, http.StatusTooManyRequests, err.Error())
		return
	} else if err != nil {
		dialect.Fail(w, http.StatusUnauthorized, err.Error()+"; send it in X-Ctx-Token, or put /token=TOKEN right after the upstream's name in the base URL")
		return
	}
	if routeErr != nil {
		dialect.Fail(w, http.StatusBadRequest, routeErr.Error())
		return
	}
	base, ok := p.upstreams[route.upstream]
	if !ok {
		dialect.Fail(w, http.StatusNotFound, p.unknownUpstream(route.upstream))
		return
	}
	if strings.Contains(strings.ToLower(r.Header.Get("Upgrade")), "websocket") {
		dialect.Fail(w, http.StatusUpgradeRequired, "a WebSocket cannot be metered; use HTTP") // Codex then does.
		return
	}
	x := &exchange{proxy: p, w: w, in: r.WithContext(ctx), route: route, base: base, dialect: dialect}
	x.body, err = p.gate.Read(w, r)
	defer x.body.Release()
	if err != nil {
		dialect.Fail(w, intake.Status(err), err.Error())
		return
	}
	if !wire.IsFree(r.Method, route.path) && !x.admit() {
		return
	}
	x.relay()
}

func (p *Proxy) unknownUpstream(name string) string {
	if len(p.upstreams) == 0 {
		return "no upstream is set; add one under proxy.upstreams in the user's config.yaml, and restart"
	}
	return fmt.Sprintf("no upstream is named %.40q; there are: %s", name, strings.Join(slices.Sorted(maps.Keys(p.upstreams)), ", "))
}

// exchange is one request on its way through.
type exchange struct {
	proxy   *Proxy
	w       http.ResponseWriter
	in      *http.Request
	route   route
	base    *url.URL
	dialect wire.Format

	body    *intake.Body
	request *wire.Request // empty in an unknown format
	hold    *engine.Hold  // nil if the request is free, and once it is settled
}

// admit reads the request and reserves for it. If it returns false, it has answered.
func (x *exchange) admit() bool {
	e, err := x.proxy.options.Project(x.route.project)
	if err != nil {
		x.dialect.Fail(x.w, http.StatusNotFound, err.Error())
		return false
	}
	if err := x.parse(); err != nil {
		x.dialect.Fail(x.w, intake.Status(err), err.Error())
		return false
	}
	if err := x.reserve(e); err != nil {
		x.refuse(err)
		return false
	}
	if labels := x.hold.Labels(); labels.DowngradedFrom != "" {
		x.request.SetModel(labels.Model)
		x.w.Header().Set("X-Ctx-Downgraded-From", url.PathEscape(labels.DowngradedFrom))
	}
	return true
}

func (x *exchange) parse() error {
	format := wire.FormatOf(x.route.path)
	if format == wire.Other {
		x.request = &wire.Request{Path: x.route.path}
		return nil
	}
	plain, err := x.body.Plain()
	if err == nil {
		x.request, err = wire.ParseRequest(format, x.route.path, plain)
	}
	return err
}

var errUnmetered = errors.New("a budget is set, and the cost of this endpoint cannot be checked against it")

func (x *exchange) reserve(e *engine.Engine) error {
	ctx, request := x.in.Context(), x.request
	if err := x.proxy.backlog.full(); err != nil {
		return err
	}
	if request.Format == wire.Other || request.Background {
		m, err := e.Meter(ctx)
		if err != nil {
			return err
		}
		if m.Budget().IsSet() {
			return errUnmetered
		}
	}
	call := engine.ModelCall{Labels: x.route.labels, Input: request.Input, MaxOutput: request.MaxOutput}
	call.Model, call.Tier = request.Model, request.Tier
	if request.Format == wire.Embedding {
		call.MaxOutput = -1
	}
	var err error
	x.hold, err = e.Reserve(ctx, call)
	return err
}

func (x *exchange) refuse(err error) {
	_, over := errors.AsType[*meter.OverBudget](err)
	_, unpriced := errors.AsType[*meter.Unpriced](err)
	switch {
	case over || unpriced || errors.Is(err, errUnmetered):
		x.dialect.Refuse(x.w, err.Error())
	case x.in.Context().Err() != nil:
		x.dialect.Fail(x.w, http.StatusServiceUnavailable, "the service is shutting down")
	default:
		x.proxy.options.Warn("a request was refused, as it could not be metered: " + err.Error())
		x.dialect.Refuse(x.w, "the request was not sent, as it cannot be metered or checked against the budgets: "+err.Error())
	}
}

// settle records the request, once.
func (x *exchange) settle(reported meter.Record, steps ...meter.Record) {
	hold, ctx := x.hold, x.in.Context()
	if hold == nil {
		return
	}
	x.hold = nil
	x.proxy.backlog.do(func() error { return hold.Settle(ctx, reported, steps...) })
}
