package agentlog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/toolcall"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

// openCodeMessage is a message's data in either of OpenCode's two tables.
type openCodeMessage struct {
	SessionID           string
	Role                string
	ModelID, ProviderID string
	Model               struct{ ID, ProviderID string }
	Path                struct{ Root, Cwd string }
	Time                struct{ Created, Completed int64 }
	Cost                float64
	Error               any
	Summary             any // true on the reply that compacts a session
	Tokens              struct {
		Input, Output, Reasoning int64
		Cache                    struct{ Read, Write int64 }
	}
	// Text and Content are the newer table's; the older keeps parts in a table of their own.
	Text    string
	Content []openCodePart
}

// openCodePart keeps only sizes of what may be large.
type openCodePart struct {
	textSize, outputSize int
	tool, input          []byte
	failed               bool
}

// UnmarshalJSON is also called directly, for the older table's parts, which are most of the database.
func (p *openCodePart) UnmarshalJSON(data []byte) error {
	s := scanner{data: data}
	var kind []byte
	for o := s.object(); o.next(); {
		switch string(o.key) {
		case "type":
			kind = s.rawString()
		case "text":
			p.textSize = len(s.rawString())
		case "tool", "name":
			p.tool = bytes.Clone(s.rawString())
		case "state":
			for state := s.object(); state.next(); {
				switch string(state.key) {
				case "status":
					p.failed = string(s.rawString()) == "error"
				case "input":
					p.input = bytes.Clone(s.raw())
				case "output", "content":
					_, p.outputSize = readText(&s)
				}
			}
		}
	}
	if string(kind) != "text" && string(kind) != "tool" {
		*p = openCodePart{}
	}
	return nil
}

// openCodeLog reads messages in the order of their session.
type openCodeLog struct {
	thread
	// created is when the session was, in Unix milliseconds. A message from before is a fork's copy.
	created int64
}

// readLine takes a file of the JSON storage that OpenCode used before SQLite.
func (o *openCodeLog) readLine(data []byte) verdict {
	var m openCodeMessage
	if json.Unmarshal(data, &m) != nil {
		return unreadable
	}
	o.Session = m.SessionID
	return o.message(&m)
}

func (o *openCodeLog) message(m *openCodeMessage) verdict {
	if m.Role == "user" {
		size := len(m.Text)
		for _, part := range m.Content {
			size += part.textSize
		}
		o.prompt([]byte(m.Text), size)
	}
	if m.Role != "assistant" && m.Role != "compaction" {
		return understood
	}
	at, n := time.UnixMilli(m.Time.Created), m.Tokens
	counts := []int64{n.Input, n.Output, n.Reasoning, n.Cache.Read, n.Cache.Write}
	for _, count := range counts {
		if count < 0 || count > meter.MaxTokens/2 || !isPlausible(at) {
			return unreadable
		}
	}
	o.Dir = cmp.Or(o.Dir, m.Path.Cwd, m.Path.Root)
	o.Model, o.Tier = cmp.Or(m.ModelID, m.Model.ID, o.Model), ""
	if meter.IsLocalProvider(cmp.Or(m.ProviderID, m.Model.ProviderID)) {
		o.Tier = meter.TierLocal
	}
	o.beginReply()
	for _, part := range m.Content {
		o.say(part.textSize)
		if part.tool != nil {
			o.call(nil, part.tool, part.input)
			o.result(nil, part.outputSize, part.failed)
		}
	}
	// A fork copies messages under new ids but keeps their times, and
	// the input is settled before the output is.
	key := fmt.Sprint("opencode ", m.Time.Created, " ", o.Model, " ", n.Input, " ", n.Cache.Read)
	usage := meter.Usage{Input: n.Input, CacheRead: n.Cache.Read, CacheWrite: n.Cache.Write, Output: n.Output + n.Reasoning}
	if usage == (meter.Usage{}) {
		if m.Error != nil {
			o.logError(key, at)
		}
		return understood
	}
	r := o.request(meter.IDOf(key), at, usage, meter.Figure{Tokens: n.Reasoning, Basis: meter.Measured})
	if r.Failed = m.Error != nil; m.Time.Created < o.created {
		r.Source = meter.Echoed
	}
	if took := m.Time.Completed - m.Time.Created; took > 0 && took < 24*time.Hour.Milliseconds() {
		r.Latency = time.Duration(took) * time.Millisecond
	}
	if m.Cost > 0 && m.Cost < 1e6 {
		r.Cost, r.Priced = meter.Dollars(m.Cost), true
	}
	if m.Role == "compaction" || m.Summary == true {
		r.Task = toolcall.Compact.String()
		o.compact()
	}
	return understood
}
