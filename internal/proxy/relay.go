package proxy

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/wire"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

// writeTimeout ends a reply that the client has stopped reading.
const writeTimeout = 2 * time.Minute

type chunkBuffer [32 << 10]byte

var chunkBuffers = sync.Pool{New: func() any { return new(chunkBuffer) }}

// relay sends the request upstream and the reply back. The record is written
// before the client has the end of the reply, so what it has seen is never lost.
func (x *exchange) relay() {
	// Whatever ends this early, the provider may have done the work.
	defer x.settle(meter.Record{Failed: true, Basis: meter.Estimated})

	var sent atomic.Bool
	response, hideUsage, err := x.call(&sent)
	if err != nil {
		basis := meter.Measured // as nothing
		if sent.Load() {
			basis = meter.Estimated
		}
		x.settle(meter.Record{Failed: true, Basis: basis})
		x.dialect.Fail(x.w, http.StatusBadGateway, "no reply from the upstream "+x.route.upstream+": "+err.Error())
		return
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		x.settle(meter.Record{Failed: true, Basis: meter.Measured}) // Providers charge nothing for an error.
	}
	if response.StatusCode/100 == 3 && response.Header.Get("Location") != "" {
		// A client that followed it would take its token along, and leave the meter behind.
		x.w.Header().Set("X-Should-Retry", "false")
		x.dialect.Fail(x.w, http.StatusBadGateway, "the upstream "+x.route.upstream+" redirects; set its final address in proxy.upstreams")
		return
	}
	if x.hold != nil && x.request.Format == wire.Other {
		x.settle(meter.Record{})
	}
	x.copyReply(response, hideUsage)
}

// call asks a Chat stream for its usage, unless the server does not know that option.
func (x *exchange) call(sent *atomic.Bool) (response *http.Response, hideUsage bool, err error) {
	var body []byte // nil for the client's own
	if x.hold != nil {
		if x.hold.Labels().DowngradedFrom != "" {
			body = x.request.Body
		}
		if withUsage := x.request.WithUsage(); withUsage != nil {
			if response, err = x.send(withUsage, sent); err != nil || !wire.RejectsUsageOption(response) {
				return response, true, err
			}
			response.Body.Close()
		}
	}
	response, err = x.send(body, sent)
	return response, false, err
}

func (x *exchange) send(edited []byte, sent *atomic.Bool) (*http.Response, error) {
	target := *x.base
	target.Path = strings.TrimSuffix(x.base.Path, "/") + x.route.path
	target.RawPath = strings.TrimSuffix(x.base.EscapedPath(), "/") + x.route.escapedPath
	if x.request != nil && x.request.Path != x.route.path {
		target.Path, target.RawPath = strings.TrimSuffix(x.base.Path, "/")+x.request.Path, ""
	}
	target.RawQuery = strings.Trim(x.base.RawQuery+"&"+x.in.URL.RawQuery, "&")

	header, body := make(http.Header, len(x.in.Header)), x.body.Sent
	copyHeader(header, x.in.Header)
	header.Del("Accept-Encoding") // The transport then asks only for what it can undo.
	header.Del("Expect")
	if edited != nil {
		header.Del("Content-Encoding")
		body = edited
	}
	out, err := http.NewRequestWithContext(wire.NoteSent(x.in.Context(), sent), x.in.Method, "", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	out.URL, out.Header = &target, header
	if password, _ := target.User.Password(); target.User != nil && header.Get("Authorization") == "" {
		out.SetBasicAuth(target.User.Username(), password)
	}
	// Unlike a Client, a Transport follows no redirect, and its errors quote no URL, which can hold a key.
	return x.proxy.transport.RoundTrip(out)
}

// copyHeader leaves out the proxy's own headers, and those that concern one connection.
func copyHeader(to, from http.Header) {
	for name, values := range from {
		switch name {
		case "Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization", "Proxy-Connection",
			"Te", "Trailer", "Transfer-Encoding", "Upgrade", "Http2-Settings":
		default:
			if !strings.HasPrefix(name, "X-Ctx-") {
				to[name] = values
			}
		}
	}
}

func (x *exchange) copyReply(response *http.Response, hideUsage bool) {
	var reply *wire.Reply
	var tap *wire.Tap // nil if there is nothing to record
	copyHeader(x.w.Header(), response.Header)
	if x.hold != nil {
		reply = wire.NewReply(x.request.Format)
		tap = wire.NewTap(reply, x.request.Stream, response.Header.Get("Content-Type"))
		if tap.HideUsage = hideUsage; hideUsage {
			x.w.Header().Del("Content-Length")
		}
		defer func() { x.settle(reply.Record(), reply.Extras...) }()
	}
	x.w.WriteHeader(response.StatusCode)
	client := http.NewResponseController(x.w)
	if tap != nil && tap.Streaming() {
		_ = client.Flush() // A failure shows at the next write.
	}
	buffer := chunkBuffers.Get().(*chunkBuffer)
	defer chunkBuffers.Put(buffer)
	for {
		n, readErr := response.Body.Read(buffer[:])
		out, whole := buffer[:n], errors.Is(readErr, io.EOF)
		if tap != nil {
			if out = tap.Pass(out); readErr != nil {
				out = joined(out, tap.End(whole))
			}
			if reply.Done || readErr != nil {
				x.settle(reply.Record(), reply.Extras...)
			}
		}
		var writeErr error
		if len(out) > 0 {
			_ = client.SetWriteDeadline(time.Now().Add(writeTimeout))
			if _, writeErr = x.w.Write(out); writeErr == nil && !whole {
				writeErr = client.Flush()
			}
			_ = client.SetWriteDeadline(time.Time{})
		}
		if whole {
			return
		}
		if readErr != nil || writeErr != nil {
			panic(http.ErrAbortHandler) // The client must see a cut reply as cut.
		}
	}
}

func joined(first, second []byte) []byte {
	if len(first) == 0 {
		return second
	}
	return append(first, second...)
}
