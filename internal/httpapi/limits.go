package httpapi

import (
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	maxConnections = 2048
	maxHeaders     = 32 << 10
	maxBody        = 16 << 20
	// maxMessage cuts an error, which may quote the request.
	maxMessage = 4000

	headerTimeout = 10 * time.Second
	writeTimeout  = 2 * time.Minute
	idleTimeout   = 2 * time.Minute
)

// limitConnections returns a hook for [http.Server.ConnState] that turns away those beyond the limit.
func limitConnections(warn func(message string)) func(net.Conn, http.ConnState) {
	message := fmt.Sprintf("the service has its limit of %d connections, and turns new ones away", maxConnections)
	var open atomic.Int64
	var warned time.Time // New connections are reported by one goroutine.
	return func(conn net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			open.Add(-1)
		}
		if state != http.StateNew || open.Add(1) <= maxConnections {
			return
		}
		if _, plain := conn.(*net.TCPConn); plain { // An answer in TLS would have to wait for a handshake.
			_, _ = fmt.Fprintf(conn, "HTTP/1.0 503 Service Unavailable\r\nContent-Type: application/json\r\n\r\n"+`{"error":{"message":%q}}`, message)
		}
		_ = conn.Close()
		if time.Since(warned) > time.Minute {
			warned = time.Now()
			warn(message)
		}
	}
}
