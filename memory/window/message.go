package window

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
)

// Message is one message of a conversation. One that was read from JSON, in
// OpenAI's or Anthropic's form, is written back as it came.
type Message struct {
	Role string `json:"role"`
	// Content is its text, with that of any tool calls and results.
	Content string `json:"content"`

	raw     json.RawMessage
	answers bool // it holds a tool's result
	images  int
}

// UnmarshalJSON implements [json.Unmarshaler].
func (m *Message) UnmarshalJSON(data []byte) error {
	var fields map[string]any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if decoder.Decode(&fields) != nil || fields == nil {
		return errors.New(`a message must be an object like {"role": "user", "content": "..."}`)
	}
	role, _ := fields["role"].(string)
	if role == "" {
		return errors.New(`a message has no "role"`)
	}
	*m = Message{Role: role, raw: bytes.Clone(data), answers: role == "tool" || role == "function"}
	var texts []string
	for _, name := range []string{"content", "reasoning_content", "tool_calls", "function_call"} {
		texts = m.read(texts, fields[name])
	}
	m.Content = strings.Join(texts, "\n")
	return nil
}

// read appends the texts that a model would see of a JSON value.
func (m *Message) read(texts []string, value any) []string {
	switch value := value.(type) {
	case string:
		return append(texts, value)
	case json.Number:
		return append(texts, value.String())
	case []any:
		for _, item := range value {
			texts = m.read(texts, item)
		}
	case map[string]any:
		switch value["type"] {
		case "image", "image_url", "input_image", "input_audio", "document", "file":
			m.images++
			return texts
		case "tool_result":
			m.answers = true
		case "tool_use":
			input, _ := json.Marshal(value["input"]) // It was JSON a moment ago.
			return append(m.read(texts, value["name"]), string(input))
		}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if !slices.Contains([]string{"type", "id", "tool_use_id", "signature", "cache_control"}, name) {
				texts = m.read(texts, value[name])
			}
		}
	}
	return texts
}

// MarshalJSON implements [json.Marshaler].
func (m Message) MarshalJSON() ([]byte, error) {
	if m.raw != nil {
		return m.raw, nil
	}
	type plain Message
	return json.Marshal(plain(m))
}

// IsToolResult reports whether the message answers a tool call in the one before it.
func (m Message) IsToolResult() bool { return m.answers || m.Role == "tool" }

func (m Message) isSystem() bool { return m.Role == "system" || m.Role == "developer" }

// IsSummary reports whether the message is the summary from an earlier compression.
func (m Message) IsSummary() bool {
	return m.Role == "user" && strings.HasPrefix(m.Content, summaryHeading)
}
