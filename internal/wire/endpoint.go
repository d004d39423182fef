package wire

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ctx-lsp/ctx-lsp/meter"
)

const (
	// maxSilence is generous, because a local model can take minutes to load and to read a prompt.
	maxSilence = 10 * time.Minute
	// errorPreview is how much of a provider's error is read.
	errorPreview = 8 << 10
)

// Endpoint is a server that speaks [Anthropic] or [Chat].
type Endpoint struct {
	Format   Format
	URL, Key string
}

// Conversation is a request of text alone.
type Conversation struct {
	Model, System string
	MaxOutput     int

	messages []message
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Add appends a message. Any role but the assistant's is sent as the user's, and
// runs of one role are joined, since some servers insist that roles alternate.
func (c *Conversation) Add(role, text string) {
	if role != "assistant" {
		role = "user"
	}
	switch last := len(c.messages) - 1; {
	case strings.TrimSpace(text) == "":
	case last >= 0 && c.messages[last].Role == role:
		c.messages[last].Content += "\n\n" + text
	default:
		c.messages = append(c.messages, message{role, text})
	}
}

// Stream sends a conversation, and passes the answer to onText as it comes. The
// reply is nil if the server never had the request or turned it down, which costs nothing.
func (e Endpoint) Stream(ctx context.Context, c Conversation, onText func(string)) (*Reply, error) {
	target, err := e.target()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(maxSilence, func() { cancel(fmt.Errorf("nothing came for %v", maxSilence)) })
	defer silence.Stop()

	reply := NewReply(e.Format)
	reply.OnText = onText
	var sent atomic.Bool
	response, err := e.post(NoteSent(ctx, &sent), target, e.body(c, true))
	if err == nil && e.Format == Chat && RejectsUsageOption(response) {
		response.Body.Close()
		response, err = e.post(NoteSent(ctx, &sent), target, e.body(c, false))
	}
	if err != nil {
		if !sent.Load() {
			reply = nil
		}
		return reply, fmt.Errorf("no reply from %s: %w", target.Host, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, e.explain(target, response)
	}

	tap, buffer := NewTap(reply, true, response.Header.Get("Content-Type")), make([]byte, 16<<10)
	for err == nil && !reply.Done {
		var n int
		n, err = response.Body.Read(buffer)
		silence.Reset(maxSilence)
		tap.Pass(buffer[:n])
	}
	switch tap.End(errors.Is(err, io.EOF)); {
	case reply.Failed:
		return reply, fmt.Errorf("%s failed while answering: %s", target.Host, e.quote(reply.Problem))
	case errors.Is(err, io.EOF) && reply.Usage == (meter.Usage{}) && reply.generated == 0 && !reply.finished:
		return nil, fmt.Errorf("what %s sent is no model's answer; check ask.url and ask.api", target.Host)
	case !reply.Done:
		return reply, fmt.Errorf("the answer from %s was cut short: %w", target.Host, err)
	}
	return reply, nil
}

// target accepts a base URL with or without its version, and the whole address too.
func (e Endpoint) target() (*url.URL, error) {
	target, err := url.Parse(e.URL)
	if err != nil {
		return nil, errors.New("the model's address is no URL")
	}
	switch path := strings.TrimSuffix(target.Path, "/"); {
	case FormatOf(path) == e.Format:
	case e.Format == Anthropic:
		target.Path = strings.TrimSuffix(path, "/v1") + "/v1/messages"
	default:
		target.Path = cmp.Or(path, "/v1") + "/chat/completions"
	}
	return target, nil
}

func (e Endpoint) body(c Conversation, withUsage bool) []byte {
	body := map[string]any{"model": c.Model, "stream": true}
	limit := "max_tokens"
	if e.Format == Anthropic {
		body["system"], body["messages"] = c.System, c.messages
	} else {
		body["messages"] = append([]message{{"system", c.System}}, c.messages...)
		if withUsage {
			body["stream_options"] = map[string]bool{"include_usage": true}
		}
		// OpenAI's newer models take only the new name, and other servers may know only the old.
		if vendorOf(c.Model) == "gpt" && !strings.Contains(c.Model, "gpt-oss") {
			limit = "max_completion_tokens"
		}
	}
	body[limit] = c.MaxOutput
	text, _ := json.Marshal(body) // Strings and numbers always encode.
	return text
}

// post follows no redirect, so the key and the code go only where the user said.
func (e Endpoint) post(ctx context.Context, target *url.URL, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "ctx-lsp")
	if password, _ := target.User.Password(); target.User != nil {
		request.SetBasicAuth(target.User.Username(), password)
	}
	name, value := "Authorization", "Bearer "+e.Key
	if e.Format == Anthropic {
		request.Header.Set("Anthropic-Version", "2023-06-01")
		name, value = "X-Api-Key", e.Key
	}
	if e.Key != "" {
		request.Header.Set(name, value)
	}
	return http.DefaultTransport.RoundTrip(request)
}

func (e Endpoint) explain(target *url.URL, response *http.Response) error {
	text, _ := io.ReadAll(io.LimitReader(response.Body, errorPreview)) // The status alone will do.
	var body struct{ Error problem }
	decode(text, &body)
	err := fmt.Errorf("%s answered %s: %s", target.Host, response.Status, e.quote(cmp.Or(body.Error.message, string(text))))
	if response.StatusCode == http.StatusUnauthorized {
		return fmt.Errorf("%w; check the key in the variable that ask.key_env names", err)
	}
	return err
}

// quote shortens a server's words to a line, and takes the key out of them.
func (e Endpoint) quote(text string) string {
	if e.Key != "" {
		text = strings.ReplaceAll(text, e.Key, "[key]")
	}
	return fmt.Sprintf("%.500s", strings.Join(strings.Fields(text), " "))
}

// NoteSent makes a request under ctx set sent once the server has all of it, and may charge for it.
func NoteSent(ctx context.Context, sent *atomic.Bool) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn:      func(string) { sent.Store(false) }, // A connection that was found closed is followed by another.
		WroteRequest: func(info httptrace.WroteRequestInfo) { sent.Store(info.Err == nil) },
	})
}

// RejectsUsageOption reports whether a server refused to be asked for a stream's usage. The body can still be read.
func RejectsUsageOption(response *http.Response) bool {
	if response.StatusCode != http.StatusBadRequest && response.StatusCode != http.StatusUnprocessableEntity {
		return false
	}
	start, _ := io.ReadAll(io.LimitReader(response.Body, errorPreview)) // A failure shows again on the next read.
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(start), response.Body), response.Body}
	return bytes.Contains(start, []byte("stream_options"))
}
