package agentlog

import (
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/toolcall"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

// claudeLog reads a Claude Code transcript. A request is known by its message
// id, which survives streaming, forks, side questions and quotation by a parent.
type claudeLog struct {
	thread
	blocks []block
}

type claudeLine struct {
	kind, subtype, timestamp, session, dir, uuid []byte
	isError, isMeta, isSummary                   bool
	message                                      claudeMessage
	quoted                                       []byte // a subagent's line within a progress line
	attachment                                   []byte
}

type claudeMessage struct {
	id, model  []byte
	usage      claudeUsage
	hasUsage   bool
	iterations []byte
}

type claudeUsage struct {
	meter.Usage
	thinking    meter.Figure
	kind, model []byte // of an iteration
	fast        bool
}

func (c *claudeLog) readLine(data []byte) verdict {
	line, ok := c.parse(data)
	if !ok {
		return unreadable
	}
	update(&c.Session, line.session)
	if c.Dir == "" { // The agent's shell may wander, but the project stays.
		update(&c.Dir, line.dir)
	}
	switch string(line.kind) {
	case "assistant":
		return c.assistant(&line)
	case "user":
		c.user(&line)
	case "progress":
		return c.progress(line.quoted)
	case "attachment":
		c.attach(line.attachment)
	case "system":
		if string(line.subtype) == "compact_boundary" {
			c.compact()
		} else if at, ok := parseTime(line.timestamp); ok && string(line.subtype) == "api_error" {
			c.logError(errorKey(&line), at)
		}
	case "summary", "file-history-snapshot", "file-history-delta", "queue-operation", "last-prompt", "custom-title", "ai-title",
		"agent-name", "agent-color", "agent-setting", "permission-mode", "mode", "pr-link", "tag", "worktree-state",
		"content-replacement", "attribution-snapshot", "bridge-session", "started", "result":
	default:
		return unknown
	}
	return understood
}

func (c *claudeLog) parse(data []byte) (line claudeLine, ok bool) {
	s := scanner{data: data}
	c.blocks = c.blocks[:0]
	for o := s.object(); o.next(); {
		switch string(o.key) {
		case "type":
			line.kind = s.rawString()
		case "subtype":
			line.subtype = s.rawString()
		case "timestamp":
			line.timestamp = s.rawString()
		case "sessionId":
			line.session = s.rawString()
		case "cwd":
			line.dir = s.rawString()
		case "uuid":
			line.uuid = s.rawString()
		case "isApiErrorMessage":
			line.isError = s.isTrue()
		case "isMeta":
			line.isMeta = s.isTrue()
		case "isCompactSummary":
			line.isSummary = s.isTrue()
		case "attachment":
			line.attachment = s.raw()
		case "message":
			c.parseMessage(&s, &line.message)
		case "data":
			for inner := s.object(); inner.next(); {
				if string(inner.key) == "message" && s.peek() == '{' {
					line.quoted = s.raw()
				}
			}
		}
	}
	return line, s.done()
}

func (c *claudeLog) parseMessage(s *scanner, m *claudeMessage) {
	for o := s.object(); o.next(); {
		switch string(o.key) {
		case "id":
			m.id = s.rawString()
		case "model":
			m.model = s.rawString()
		case "content":
			c.blocks = readContent(s, c.blocks)
		case "usage":
			m.hasUsage = s.peek() == '{'
			m.usage, m.iterations = parseClaudeUsage(s)
		}
	}
}

func parseClaudeUsage(s *scanner) (u claudeUsage, iterations []byte) {
	var written, fiveMinutes int64
	for o := s.object(); o.next(); {
		switch string(o.key) {
		case "input_tokens":
			u.Input = s.count()
		case "output_tokens":
			u.Output = s.count()
		case "cache_read_input_tokens":
			u.CacheRead = s.count()
		case "cache_creation_input_tokens":
			written = s.count()
		case "cache_creation", "output_tokens_details":
			for detail := s.object(); detail.next(); {
				switch string(detail.key) {
				case "ephemeral_5m_input_tokens":
					fiveMinutes = s.count()
				case "ephemeral_1h_input_tokens":
					u.CacheWriteHour = s.count()
				case "thinking_tokens":
					u.thinking = meter.Figure{Tokens: s.count(), Basis: meter.Measured}
				}
			}
		case "speed":
			u.fast = string(s.rawString()) == "fast"
		case "type":
			u.kind = s.rawString()
		case "model":
			u.model = s.rawString()
		case "iterations":
			iterations = s.raw()
		}
	}
	if written == 0 {
		written = fiveMinutes + u.CacheWriteHour
	}
	u.CacheWriteHour = min(u.CacheWriteHour, written)
	u.CacheWrite = min(written-u.CacheWriteHour, meter.MaxTokens)
	return u, iterations
}

func (u *claudeUsage) tier() string {
	if u.fast {
		return "fast"
	}
	return ""
}

func (c *claudeLog) assistant(line *claudeLine) verdict {
	m := &line.message
	at, ok := parseTime(line.timestamp)
	switch {
	case line.isError && ok:
		c.logError(errorKey(line), at)
		if !m.hasUsage || m.usage.Usage == (meter.Usage{}) {
			return understood
		}
	case !m.hasUsage:
		return understood
	case !ok:
		return unreadable
	}
	if string(m.model) == "<synthetic>" {
		return understood
	}
	id := messageID(line)
	if c.Last == nil || c.Last.ID != id {
		c.beginReply()
	} else {
		at = c.Last.Time
	}
	c.Model, c.Tier = label(m.model, c.Model), m.usage.tier()
	for i := range c.blocks {
		if b := &c.blocks[i]; string(b.kind) == "tool_use" {
			c.call(b.id, b.name, b.input)
		} else {
			c.say(b.size)
		}
	}
	c.extraIterations(m, at)
	c.request(id, at, m.usage.Usage, m.usage.thinking)
	return understood
}

// extraIterations records the advisor and compaction steps that a reply's own counts leave out.
func (c *claudeLog) extraIterations(m *claudeMessage, at time.Time) {
	if m.iterations == nil {
		return
	}
	s := scanner{data: m.iterations}
	for items, n := s.array(), int64(0); items.next(); n++ {
		u, _ := parseClaudeUsage(&s)
		if kind := string(u.kind); !s.bad && (kind == "advisor_message" || kind == "compaction") {
			r := c.record(meter.IDOf(string(m.id)+" iteration "+itoa(n)), at)
			r.Usage, r.Basis, r.Task, r.Tier = u.Usage, meter.Measured, toolcall.Delegate.String(), u.tier()
			if kind == "compaction" {
				r.Task = toolcall.Compact.String()
			}
			update(&r.Model, u.model)
			c.emit(r)
		}
	}
}

func messageID(line *claudeLine) meter.RequestID {
	if len(line.message.id) == 0 {
		return meter.IDOf("claude " + errorKey(line))
	}
	return meter.IDOf(string(line.message.id))
}

// errorKey identifies a line that has no message id, also in a copy of its file.
func errorKey(line *claudeLine) string { return string(line.uuid) + string(line.timestamp) }

// progress records a subagent's reply, in case the subagent's own file is missing.
func (c *claudeLog) progress(quoted []byte) verdict {
	if quoted == nil {
		return understood
	}
	line, ok := c.parse(quoted)
	m := &line.message
	at, hasTime := parseTime(line.timestamp)
	if !ok {
		return unreadable
	}
	if m.hasUsage && hasTime && string(m.model) != "<synthetic>" {
		r := c.record(messageID(&line), at)
		r.Source, r.Task, r.Model, r.Tier = meter.Echoed, toolcall.Delegate.String(), label(m.model, c.Model), m.usage.tier()
		r.Usage, r.Basis = m.usage.Usage, meter.Measured
		c.emit(r)
	}
	return understood
}

func (c *claudeLog) user(line *claudeLine) {
	prompted := false
	for i := range c.blocks {
		switch b := &c.blocks[i]; {
		case string(b.kind) == "tool_result":
			c.result(b.id, b.size, b.failed)
		case hasPrefix(b.text, "[Request interrupted by user"):
			if at, ok := parseTime(line.timestamp); ok {
				c.interrupt(errorKey(line), at)
			}
		case line.isSummary:
			c.input(meter.History, b.size)
		case line.isMeta || prompted:
			c.input(meter.UserInput, b.size)
		default:
			c.prompt(b.text, b.size)
			prompted = true
		}
	}
}

// attach sizes what Claude Code adds to a prompt by itself.
func (c *claudeLog) attach(attachment []byte) {
	s := scanner{data: attachment}
	for o := s.object(); o.next(); {
		if string(o.key) != "type" {
			continue
		}
		switch string(s.rawString()) {
		case "nested_memory", "relevant_memories", "hook_additional_context":
			c.input(meter.Memory, len(attachment))
		case "file", "edited_text_file", "selected_lines_in_ide":
			c.input(meter.Code, len(attachment))
		}
		return
	}
}
