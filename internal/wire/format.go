// Package wire knows the providers' HTTP formats: what a request asks for,
// what its reply used, and how to say no. `ask` and the proxy share it.
package wire

import (
	"encoding/json"
	"net/http"
	"strings"
)

// Format is one provider's API for calling a model.
type Format uint8

// The formats. Other is any path that is none of them.
const (
	Other     Format = iota
	Anthropic        // Messages
	Chat             // OpenAI's Chat Completions, and the older Completions
	Responses        // OpenAI's Responses
	Embedding        // OpenAI's Embeddings
	Gemini
)

// FormatOf tells the format of a POST from its path.
func FormatOf(path string) Format {
	switch {
	case strings.Contains(path, "/threads/"): // OpenAI's Assistants also have "/messages".
		return Other
	case hasEnding(path, "/messages"):
		return Anthropic
	case hasEnding(path, "/completions"):
		return Chat
	case hasEnding(path, "/responses", "/responses/compact"):
		return Responses
	case hasEnding(path, "/embeddings"):
		return Embedding
	case hasEnding(path, ":generateContent", geminiStream):
		return Gemini
	}
	return Other
}

const geminiStream = ":streamGenerateContent"

// IsFree reports whether a request is known to spend no tokens.
func IsFree(method, path string) bool {
	if method != http.MethodPost {
		return method != http.MethodPut && method != http.MethodPatch
	}
	return hasEnding(path, "/count_tokens", ":countTokens", "/input_tokens", "/cancel", "/moderations", "/files")
}

func hasEnding(path string, endings ...string) bool {
	path = strings.TrimSuffix(path, "/")
	for _, ending := range endings {
		if strings.HasSuffix(path, ending) {
			return true
		}
	}
	return false
}

// Dialect returns the format whose errors the client that sent r can read.
func Dialect(r *http.Request) Format {
	switch format := FormatOf(r.URL.Path); {
	case format != Other:
		return format
	case r.Header.Get("Anthropic-Version") != "":
		return Anthropic
	case r.Header.Get("X-Goog-Api-Key") != "":
		return Gemini
	}
	return Chat
}

// Refuse answers that a budget forbids the request, in the one form that the
// format's clients show and do not retry. Claude Code stops on this 429; Codex
// retries 402 and 403, and Gemini CLI retries 429.
func (f Format) Refuse(w http.ResponseWriter, message string) {
	w.Header().Set(retryHeader, "false")
	switch f {
	case Anthropic:
		f.writeError(w, http.StatusTooManyRequests, "billing_error", message)
	case Gemini:
		f.writeError(w, http.StatusBadRequest, "FAILED_PRECONDITION", message)
	default:
		f.writeError(w, http.StatusBadRequest, "budget_exceeded", message)
	}
}

const retryHeader = "X-Should-Retry"

// Fail answers with an error. Only 429 and a status from 500 up invite a retry.
func (f Format) Fail(w http.ResponseWriter, status int, message string) {
	kind, geminiKind := "invalid_request_error", "INVALID_ARGUMENT"
	switch {
	case status == http.StatusUnauthorized:
		kind, geminiKind = "authentication_error", "UNAUTHENTICATED"
	case status == http.StatusNotFound:
		kind, geminiKind = "not_found_error", "NOT_FOUND"
	case status == http.StatusTooManyRequests:
		kind, geminiKind = "rate_limit_error", "RESOURCE_EXHAUSTED"
	case status >= http.StatusInternalServerError:
		kind, geminiKind = "api_error", "UNAVAILABLE"
	}
	if f == Gemini {
		kind = geminiKind
	}
	if status < http.StatusInternalServerError && status != http.StatusTooManyRequests {
		w.Header().Set(retryHeader, "false")
	}
	f.writeError(w, status, kind, message)
}

func (f Format) writeError(w http.ResponseWriter, status int, kind, message string) {
	type object = map[string]any
	message = "ctx-lsp: " + message
	body := object{"error": object{"message": message, "type": kind, "param": nil, "code": kind}}
	switch f {
	case Anthropic:
		body = object{"type": "error", "error": object{"type": kind, "message": message}}
	case Gemini:
		body = object{"error": object{"code": status, "message": message, "status": kind}}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // A client that has left needs no answer.
}

// problem is the "error" member of any provider's reply: an object, or from some servers a string.
type problem struct{ message string }

func (p *problem) UnmarshalJSON(data []byte) error {
	var object struct{ Message string }
	if json.Unmarshal(data, &p.message) != nil && json.Unmarshal(data, &object) == nil {
		p.message = object.Message
	}
	return nil
}

// CanStandIn reports whether the server that offers one model is likely to offer the other.
func CanStandIn(asked, other string) bool {
	if strings.Contains(asked, "/") && strings.Contains(other, "/") {
		return true // A gateway names the vendor, and serves many.
	}
	return vendorOf(asked) == vendorOf(other)
}

func vendorOf(model string) string {
	model = strings.ToLower(model)
	for _, family := range []string{"claude", "gemini"} {
		if strings.Contains(model, family) {
			return family
		}
	}
	isOSeries := len(model) > 1 && model[0] == 'o' && '1' <= model[1] && model[1] <= '9'
	if isOSeries || strings.Contains(model, "gpt-") || strings.HasPrefix(model, "codex") {
		return "gpt"
	}
	return ""
}
