package agentlog

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

// geminiLog reads a Gemini CLI chat: a line for each message, or one document
// that holds them all. A message is written again whenever it changes, and is known by its id.
type geminiLog struct {
	thread
	// Seen holds the latest messages, so that their repeats are not sized twice.
	Seen []meter.RequestID `json:",omitempty"`
	// Called counts the tool calls already seen in the latest message.
	Called int `json:",omitempty"`
}

type geminiMessage struct {
	id, kind, timestamp, model []byte
	text                       []byte
	size                       int
	calls                      []byte
	usage                      meter.Usage
	thoughts                   int64
}

// newGeminiLog takes the project, and a subagent's session, from where the chat is kept:
// <project>/chats/[<parent session>/]<file>.
func newGeminiLog(path string) *geminiLog {
	g := &geminiLog{thread: thread{agent: "gemini"}}
	chats := filepath.Dir(path)
	if filepath.Base(chats) != "chats" {
		g.Session, chats = filepath.Base(chats), filepath.Dir(chats)
	}
	g.Dir = filepath.Base(filepath.Dir(chats))
	if root, err := textfile.Read(filepath.Join(filepath.Dir(chats), ".project_root"), maxLabel-1); err == nil {
		g.Dir = strings.TrimSpace(root)
	}
	return g
}

func (g *geminiLog) readLine(data []byte) verdict {
	s := scanner{data: data}
	var m geminiMessage
	var messages []byte
	result := unknown
	for o := s.object(); o.next(); {
		switch string(o.key) {
		case "sessionId":
			if result = understood; g.Session == "" {
				update(&g.Session, s.rawString())
			}
		case "messages":
			messages = s.raw()
		case "$set":
			result = understood
			for set := s.object(); set.next(); {
				if string(set.key) == "messages" {
					messages = s.raw()
				}
			}
		case "$rewindTo": // What is rewound was still paid for.
			result = understood
		default:
			m.parseField(&s, o.key)
		}
	}
	if !s.done() {
		return unreadable
	}
	if m.id != nil {
		return g.message(&m)
	}
	if messages != nil {
		return g.restate(messages)
	}
	return result
}

// restate reads a whole history, which replaces the context.
func (g *geminiLog) restate(messages []byte) verdict {
	g.compact()
	g.Seen, g.Last = nil, nil
	result := understood
	list := scanner{data: messages}
	for items := list.array(); items.next(); {
		s := scanner{data: list.raw()}
		var m geminiMessage
		for o := s.object(); o.next(); {
			m.parseField(&s, o.key)
		}
		if !s.done() || g.message(&m) == unreadable {
			result = unreadable
		}
	}
	return result
}

func (m *geminiMessage) parseField(s *scanner, key []byte) {
	switch string(key) {
	case "id":
		m.id = s.rawString()
	case "type":
		m.kind = s.rawString()
	case "timestamp":
		m.timestamp = s.rawString()
	case "model":
		m.model = s.rawString()
	case "content":
		m.text, m.size = readText(s)
	case "toolCalls":
		m.calls = s.raw()
	case "tokens":
		var input, tool int64
		for o := s.object(); o.next(); {
			switch string(o.key) {
			case "input":
				input = s.count()
			case "cached":
				m.usage.CacheRead = s.count()
			case "tool":
				tool = s.count()
			case "output":
				m.usage.Output = s.count()
			case "thoughts":
				m.thoughts = s.count()
			}
		}
		m.usage.Input = min(max(input-m.usage.CacheRead, 0)+tool, meter.MaxTokens)
		m.usage.Output = min(m.usage.Output+m.thoughts, meter.MaxTokens)
	}
}

func (g *geminiLog) message(m *geminiMessage) verdict {
	at, ok := parseTime(m.timestamp)
	if !ok || len(m.id) == 0 {
		return unreadable
	}
	key := string(m.id)
	if len(key) < uuidLen {
		key += " " + g.Session // Only a UUID is sure to differ between sessions.
	}
	id := meter.IDOf("gemini " + key)
	isNew := !slices.Contains(g.Seen, id)
	if isNew {
		g.Seen, g.Called = keepRecent(append(g.Seen, id)), 0
	}
	switch string(m.kind) {
	case "gemini":
		if isNew {
			g.beginReply()
			g.say(m.size)
		}
		update(&g.Model, m.model)
		if g.Seen[len(g.Seen)-1] == id {
			g.toolCalls(m.calls)
		}
		if m.usage != (meter.Usage{}) {
			g.request(id, at, m.usage, meter.Figure{Tokens: m.thoughts, Basis: meter.Measured})
		}
	case "user":
		if isNew && m.text != nil { // One with no text only carries tool results.
			g.prompt(m.text, m.size)
		}
	case "error":
		g.logError(key, at)
	case "info", "warning":
		if isNew && hasPrefix(m.text, "Request cancelled") {
			g.interrupt(key, at)
		}
	default:
		return unknown
	}
	return understood
}

func (g *geminiLog) toolCalls(calls []byte) {
	if calls == nil {
		return
	}
	s := scanner{data: calls}
	for items, n := s.array(), 0; items.next(); n++ {
		if n < g.Called {
			continue
		}
		var id, name, arguments, status []byte
		size := 0
		for o := s.object(); o.next(); {
			switch string(o.key) {
			case "id":
				id = s.rawString()
			case "name":
				name = s.rawString()
			case "args":
				arguments = s.raw()
			case "status":
				status = s.rawString()
			case "result":
				_, size = readText(&s)
			}
		}
		g.call(id, name, arguments)
		g.result(id, size, string(status) == "error")
		g.Called++
	}
}
