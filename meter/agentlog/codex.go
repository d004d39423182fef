package agentlog

import (
	"bytes"
	"strconv"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/toolcall"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

// codexLog reads a Codex rollout. Usage comes as a running total that is
// repeated at will and replayed by forks, so a request is a step in that total,
// known by the total it reached. Newer versions also log each response by its id.
type codexLog struct {
	thread
	// Root is the oldest ancestor that the file names.
	Root string `json:",omitempty"`
	// ForkedAt is when this thread was made from another, in Unix milliseconds.
	ForkedAt int64  `json:",omitempty"`
	Turn     string `json:",omitempty"`
	// Replay says that the current turn began before this thread did.
	Replay bool        `json:",omitempty"`
	Total  codexCounts `json:",omitzero"`
	// Responded says that a response was logged by its id since the total last moved.
	Responded bool `json:",omitempty"`
	// Stepped is the last step in the total, unless a response has matched it.
	Stepped codexCounts `json:",omitzero"`

	blocks []block
}

// codexCounts are as logged: Input includes Cached and Written, and Output includes Reasoning.
type codexCounts struct{ Input, Cached, Written, Output, Reasoning int64 }

type codexLine struct {
	kind, timestamp []byte
	// The rest are from the payload.
	item, id, parent, dir, model, provider, turn, role []byte
	tool, callID, arguments, output                    []byte
	outputSize                                         int
	total, last, usage                                 codexCounts
}

func (c *codexLog) readLine(data []byte) verdict {
	s := scanner{data: data}
	var line codexLine
	c.blocks = c.blocks[:0]
	for o := s.object(); o.next(); {
		switch string(o.key) {
		case "type":
			line.kind = s.rawString()
		case "timestamp":
			line.timestamp = s.rawString()
		case "payload":
			c.parsePayload(&s, &line)
		}
	}
	if !s.done() {
		return unreadable
	}
	switch string(line.kind) {
	case "session_meta":
		c.sessionMeta(&line)
	case "turn_context":
		update(&c.Model, line.model)
		c.enterTurn(line.turn)
	case "response_item":
		c.responseItem(&line)
	case "event_msg":
		return c.event(&line)
	case "token_usage_record":
		return c.response(&line)
	case "compacted":
		c.compacted(&line)
	case "world_state", "inter_agent_communication", "inter_agent_communication_metadata":
	default:
		return unknown
	}
	return understood
}

func (c *codexLog) parsePayload(s *scanner, line *codexLine) {
	for o := s.object(); o.next(); {
		switch string(o.key) {
		case "type":
			line.item = s.rawString()
		case "id", "response_id", "compaction_response_id":
			line.id = s.rawString()
		case "forked_from_id":
			line.parent = s.rawString()
		case "source":
			if parent := findString(s, "subagent", "thread_spawn", "parent_thread_id"); line.parent == nil {
				line.parent = parent
			}
		case "cwd":
			line.dir = s.rawString()
		case "model":
			line.model = s.rawString()
		case "model_provider":
			line.provider = s.rawString()
		case "turn_id":
			line.turn = s.rawString()
		case "role":
			line.role = s.rawString()
		case "name":
			line.tool = s.rawString()
		case "call_id":
			line.callID = s.rawString()
		case "arguments", "input", "action":
			line.arguments = s.raw()
		case "output", "message":
			line.output, line.outputSize = readText(s)
		case "content":
			c.blocks = readContent(s, c.blocks)
		case "usage":
			line.usage = parseCodexCounts(s)
		case "info":
			for info := s.object(); info.next(); {
				switch string(info.key) {
				case "total_token_usage":
					line.total = parseCodexCounts(s)
				case "last_token_usage":
					line.last = parseCodexCounts(s)
				}
			}
		}
	}
}

// findString reads an object and returns the string at a path within it.
func findString(s *scanner, path ...string) (found []byte) {
	if len(path) == 0 {
		return s.rawString()
	}
	for o := s.object(); o.next(); {
		if string(o.key) == path[0] {
			found = findString(s, path[1:]...)
		}
	}
	return found
}

func parseCodexCounts(s *scanner) (n codexCounts) {
	for o := s.object(); o.next(); {
		switch string(o.key) {
		case "input_tokens":
			n.Input = s.integer()
		case "cached_input_tokens":
			n.Cached = s.integer()
		case "cache_write_input_tokens":
			n.Written = s.integer()
		case "output_tokens":
			n.Output = s.integer()
		case "reasoning_output_tokens":
			n.Reasoning = s.integer()
		}
	}
	return n
}

// sessionMeta takes the thread's identity from the first such line; later ones are its ancestors'.
func (c *codexLog) sessionMeta(line *codexLine) {
	if c.Session == "" {
		update(&c.Session, line.id)
		update(&c.Dir, line.dir)
		if meter.IsLocalProvider(string(line.provider)) {
			c.Tier = meter.TierLocal
		}
		if len(line.parent) > 0 {
			c.ForkedAt = timeInUUID(line.id)
		}
	}
	if c.Root == "" || c.Root == string(line.id) || c.Root == c.Session {
		update(&c.Root, line.id)
		update(&c.Root, line.parent)
	}
}

// enterTurn tells replayed turns from the thread's own: a fork restamps the
// lines that it copies, but not the times within their ids.
func (c *codexLog) enterTurn(id []byte) {
	if len(id) == 0 || string(id) == c.Turn {
		return
	}
	began := timeInUUID(id)
	c.Turn, c.Replay = label(id, ""), began > 0 && began < c.ForkedAt
}

const uuidLen = 36

// timeInUUID returns the Unix milliseconds in a version 7 UUID, or zero.
func timeInUUID(id []byte) int64 {
	if len(id) != uuidLen || id[14] != '7' {
		return 0
	}
	millis, _ := strconv.ParseInt(string(id[:8])+string(id[9:13]), 16, 64)
	return millis
}

func (c *codexLog) responseItem(line *codexLine) {
	switch string(line.item) {
	case "message":
		for i := range c.blocks {
			c.message(string(line.role), &c.blocks[i])
		}
	case "reasoning":
		c.say(0)
	case "function_call", "custom_tool_call":
		c.call(line.callID, line.tool, line.arguments)
	case "local_shell_call":
		c.call(line.callID, []byte("shell"), line.arguments)
	case "web_search_call":
		c.call(nil, []byte("web_search"), line.arguments)
	case "function_call_output", "custom_tool_call_output":
		c.result(line.callID, line.outputSize, exitedBadly(line.output))
	}
}

func (c *codexLog) message(role string, b *block) {
	switch {
	case role == "assistant":
		c.say(b.size)
	case hasPrefix(b.text, "# AGENTS.md instructions"), hasPrefix(b.text, "<user_instructions>"):
		c.input(meter.Memory, b.size)
	case role != "user", hasPrefix(b.text, "<environment_context>"), hasPrefix(b.text, "<turn_aborted>"):
		c.input(meter.SystemPrompt, b.size)
	default:
		reviewing := c.Reviewing
		c.prompt(b.text, b.size)
		c.Reviewing = c.Reviewing || reviewing
	}
}

// exitedBadly looks for the exit status with which Codex heads a command's output.
func exitedBadly(output []byte) bool {
	head := output[:min(len(output), 160)]
	if _, after, found := bytes.Cut(head, []byte(" code")); found && (hasPrefix(head, "Exit code") || bytes.Contains(head, []byte("exited with code"))) {
		status := bytes.TrimLeft(after, ": ")
		return len(status) > 0 && status[0] != '0'
	}
	return false
}

func (c *codexLog) event(line *codexLine) verdict {
	switch kind := string(line.item); kind {
	case "task_started":
		c.enterTurn(line.turn)
		c.Last = nil
	case "task_complete", "exited_review_mode":
		c.Reviewing = false
	case "entered_review_mode":
		c.Reviewing = true
	case "token_count":
		return c.tokenCount(line)
	case "turn_aborted", "error", "stream_error":
		at, ok := parseTime(line.timestamp)
		if !ok || c.Replay {
			break
		}
		if key := c.Session + string(line.timestamp); kind == "turn_aborted" {
			c.interrupt(key, at)
		} else {
			c.logError(key, at)
		}
	}
	return understood
}

func (c *codexLog) tokenCount(line *codexLine) verdict {
	total, before := line.total, c.Total
	if total == (codexCounts{}) || total == before {
		return understood
	}
	at, ok := parseTime(line.timestamp)
	if !ok {
		return unreadable
	}
	c.Total = total
	step := codexCounts{
		total.Input - before.Input, total.Cached - before.Cached, total.Written - before.Written,
		total.Output - before.Output, total.Reasoning - before.Reasoning,
	}
	hasLast := line.last != codexCounts{}
	switch {
	case min(step.Input, step.Cached, step.Written, step.Output) < 0: // The count has started again.
		if step = total; hasLast {
			step = line.last
		}
	case before == codexCounts{} && hasLast && line.last != total: // The count began in another file.
		if step = line.last; c.Root != c.Session && !c.Replying {
			return understood
		}
	}
	if c.Responded {
		c.Responded = false
		return understood
	}
	// Threads that are not related can reach the same total, but never share a turn's id.
	family := c.Root
	if len(c.Turn) == uuidLen {
		family = c.Turn
	}
	c.Stepped = step
	key := "codex " + family + " " + itoa(total.Input) + " " + itoa(total.Cached) + " " + itoa(total.Output)
	return c.charge(meter.IDOf(key), at, step)
}

func (c *codexLog) response(line *codexLine) verdict {
	at, ok := parseTime(line.timestamp)
	if !ok || len(line.id) == 0 {
		return unreadable
	}
	stepped := c.Stepped
	if c.Stepped = (codexCounts{}); line.usage == stepped {
		return understood
	}
	c.Responded = true
	return c.charge(meter.IDOf(string(line.id)), at, line.usage)
}

func (c *codexLog) charge(id meter.RequestID, at time.Time, n codexCounts) verdict {
	if max(n.Input, n.Cached, n.Written, n.Output, n.Reasoning) > meter.MaxTokens {
		return unreadable
	}
	if c.Replay {
		c.split(n.Input) // The first request shows how large the system prompt is.
	} else if n != (codexCounts{}) {
		usage := meter.Usage{Input: max(n.Input-n.Cached-n.Written, 0), CacheRead: n.Cached, CacheWrite: n.Written, Output: n.Output}
		c.request(id, at, usage, meter.Figure{Tokens: max(n.Reasoning, 0), Basis: meter.Measured})
	}
	c.Replying = false
	return understood
}

func (c *codexLog) compacted(line *codexLine) {
	if c.Last != nil && c.Last.ID == meter.IDOf(string(line.id)) {
		c.Last.Task = toolcall.Compact.String()
		c.emit(*c.Last)
		c.Responded = false // The running total leaves this request out.
	}
	c.compact()
	c.input(meter.History, line.outputSize)
}
