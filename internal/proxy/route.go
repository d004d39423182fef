package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

const (
	// untagged is the feature of a request that names none.
	untagged    = "untagged"
	maxLabelLen = 200
)

// route is what a request says to the proxy itself, in headers or in its path:
//
//	/proxy/UPSTREAM[/token=T][/feature=F][/project=P][/session=S]/REST
type route struct {
	upstream, token, project string
	labels                   meter.Labels
	// path is the rest, and escapedPath the same as the client spelled it.
	path, escapedPath string
}

// parseRoute returns the token also with an error, so that only its holder is told of the fault.
func parseRoute(r *http.Request) (route, error) {
	header := func(names ...string) string {
		for _, name := range names {
			if value := r.Header.Get(name); value != "" {
				return value
			}
		}
		return ""
	}
	segments := strings.Split(strings.TrimPrefix(r.URL.EscapedPath(), Prefix), "/")
	inPath := map[string]string{}
	rest := segments[1:]
	var err error
	for ; len(rest) > 0; rest = rest[1:] {
		segment, _ := url.PathUnescape(rest[0]) // The server has checked the escapes.
		key, value, isOption := strings.Cut(segment, "=")
		if !isOption && segment != "" { // A base URL that ends with a slash can leave two.
			break
		}
		if inPath[key] = value; isOption && !slices.Contains([]string{"token", "feature", "project", "session"}, key) {
			err = fmt.Errorf("the path sets %.20q; it can set token, feature, project and session", key)
		}
	}
	rt := route{
		upstream:    segments[0],
		token:       cmp.Or(header("X-Ctx-Token"), inPath["token"]),
		project:     cmp.Or(header("X-Ctx-Project"), inPath["project"]),
		escapedPath: "/" + strings.Join(rest, "/"),
		labels: meter.Labels{
			Feature: cmp.Or(header("X-Ctx-Feature"), strings.TrimSpace(inPath["feature"]), untagged),
			Session: cmp.Or(header("X-Ctx-Session"), inPath["session"], header("X-Claude-Code-Session-Id", "Thread-Id", "Session-Id", "Session_id")),
			Agent:   agentOf(r.UserAgent()),
		},
	}
	rt.path, _ = url.PathUnescape(rt.escapedPath)
	if slices.Contains(strings.FieldsFunc(rt.path, func(r rune) bool { return r == '/' || r == '\\' || r == ';' }), "..") {
		err = errors.New("the path must stay below the upstream's base URL")
	}
	if strings.Contains(rt.path, "/token=") { // It would be sent to the provider.
		err = errors.New("token= belongs right after the upstream's name")
	}
	return rt, cmp.Or(err, checkLabel("feature", rt.labels.Feature), checkLabel("session", rt.labels.Session))
}

func checkLabel(name, value string) error {
	if len(value) > maxLabelLen || !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) || value != strings.TrimSpace(value) {
		return fmt.Errorf("a %s is one line of UTF-8, of at most %d bytes", name, maxLabelLen)
	}
	return nil
}

// agentOf gives a known agent the name that it has in reports of its logs.
func agentOf(userAgent string) string {
	userAgent = strings.ToLower(userAgent)
	for _, agent := range []string{"claude", "codex", "gemini", "opencode"} {
		if strings.HasPrefix(userAgent, agent) {
			return agent
		}
	}
	return ""
}
