package httpapi

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/intake"
)

// checkOrigin keeps web pages out: one on another site is known by its Origin,
// and one whose name was pointed at this machine by its Host.
func (s *Server) checkOrigin(r *http.Request) error {
	if !s.isOwnName(hostName(r.Host)) {
		return fmt.Errorf("this service does not go by the name %.80q; its owner can add it to service.hosts", hostName(r.Host))
	}
	origin := r.Header.Get("Origin")
	if origin == "" {
		return nil
	}
	if from, err := url.Parse(origin); err != nil || !strings.EqualFold(from.Host, r.Host) {
		return errors.New("pages on other sites may not call this service")
	}
	return nil
}

func hostName(hostPort string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: hostPort}).Hostname(), "."))
}

func (s *Server) isOwnName(name string) bool {
	if _, err := netip.ParseAddr(name); err == nil || name == "localhost" {
		return true
	}
	settings := s.options.Service
	matches := func(own string) bool { return name != "" && hostName(own) == name }
	return matches(settings.Listen) || slices.ContainsFunc(settings.Hosts, matches)
}

// admit returns the holder of a token that is valid and within its rate.
func (s *Server) admit(token string) (Holder, error) {
	holder, err := s.tokens.holderOf(token)
	if err != nil {
		return holder, err
	}
	return holder, s.pace.Admit(holder.ID)
}

// withToken lets through the requests that have the method and a token.
func (s *Server) withToken(method string, handle func(http.ResponseWriter, *http.Request, Holder)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var token string
		challenge := "Bearer"
		if scheme, rest, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
			token = strings.TrimSpace(rest)
		} else if method == http.MethodGet {
			// A browser asks for this and then sends it by itself, so it opens only what changes nothing.
			_, token, _ = r.BasicAuth()
			challenge = `Basic realm="ctx-lsp: any name, and a token as the password"`
		}
		holder, err := s.admit(token)
		switch {
		case errors.Is(err, intake.ErrTooOften):
			fail(w, http.StatusTooManyRequests, err.Error())
		case err != nil:
			w.Header().Set("WWW-Authenticate", challenge)
			fail(w, http.StatusUnauthorized, err.Error()+"; send it as Authorization: Bearer TOKEN")
		case r.Method != method:
			w.Header().Set("Allow", method)
			fail(w, http.StatusMethodNotAllowed, "this path takes "+method)
		default:
			handle(w, r.WithContext(holder.mark(r.Context())), holder)
		}
	}
}
