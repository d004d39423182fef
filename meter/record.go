package meter

import (
	"fmt"
	"hash/fnv"
	"time"
)

// Record is one request to a model. It never holds the text of a prompt or a reply.
type Record struct {
	// ID makes a request count once however often it is reported. Left zero, it is chosen at random.
	ID   RequestID
	Time time.Time
	Labels
	Source Source
	// Latency is zero where it is unknown.
	Latency time.Duration
	Failed  bool
	// Retry marks a request that repeats a tool call which has already failed.
	Retry bool

	Usage Usage
	// Basis says how Usage is known. Counts given without one are taken as measured.
	Basis Basis
	// Reasoning is the part of the output that was spent on thinking.
	Reasoning Figure
	Split     Split

	// Cost is the API-equivalent price, and means nothing unless Priced. The meter
	// fills both in; a cost given by the caller stands only for a model it has no price for.
	Cost   Money
	Priced bool
}

// Labels say whose a request is and what it was for.
type Labels struct {
	Session, Project, Person, Agent string
	// Feature is the tag that budgets and charge-back go by.
	Feature string
	// Task is the kind of work, such as explore, edit or test.
	Task  string
	Model string
	// Tier selects a price other than the standard one: fast, priority, flex or [TierLocal].
	Tier string
	// DowngradedFrom is the model that was asked for, if a budget replaced it.
	DowngradedFrom string
}

// RequestID identifies a request across every place that reports it.
type RequestID uint64

// IDOf derives a request's identity from the id that its provider gave the reply.
func IDOf(responseID string) RequestID {
	h := fnv.New64a()
	h.Write([]byte(responseID))
	return RequestID(h.Sum64())
}

// Source says where a record came from. When two report one request, the lower labels it.
type Source uint8

// The sources of records.
const (
	Direct Source = iota // the program that made the request, or a proxy
	Logged               // an agent's log
	Echoed               // a log quoting another
)

// Usage counts a request's tokens. The counts never overlap, and Output includes reasoning.
type Usage struct {
	Input, CacheRead int64
	// CacheWrite is for five minutes, CacheWriteHour for an hour, which costs more.
	CacheWrite, CacheWriteHour int64
	Output                     int64
}

// MaxTokens is the largest count that one request may report.
const MaxTokens = 1_000_000_000

// Prompt returns the size of the whole input, cached or not.
func (u Usage) Prompt() int64 { return u.Input + u.CacheRead + u.CacheWrite + u.CacheWriteHour }

// Budgeted returns the tokens that count against a limit: all but cache reads.
func (u Usage) Budgeted() int64 { return u.Input + u.CacheWrite + u.CacheWriteHour + u.Output }

func (u *Usage) add(other Usage, times int64) {
	u.Input += times * other.Input
	u.CacheRead += times * other.CacheRead
	u.CacheWrite += times * other.CacheWrite
	u.CacheWriteHour += times * other.CacheWriteHour
	u.Output += times * other.Output
}

// Basis says how a figure is known.
type Basis uint8

// The bases, from the weakest to the strongest.
const (
	Unknown Basis = iota
	Estimated
	Measured
)

// String returns unknown, estimated or measured.
func (b Basis) String() string {
	return [...]string{"unknown", "estimated", "measured"}[min(b, Measured)]
}

// Figure is a number of tokens and how it is known. The zero Figure is unknown, not zero.
type Figure struct {
	Tokens int64
	Basis  Basis
}

// Part is one part of a request's input.
type Part int

// The parts of the input.
const (
	SystemPrompt Part = iota
	Memory            // standing instructions and recalled notes
	Code              // files and search results
	UserInput         // the prompt being answered
	History           // earlier prompts and replies
	Tools             // tool definitions, and results other than code
	partCount
)

// String returns the name that reports use.
func (p Part) String() string {
	return [...]string{"system", "memory", "code", "user", "history", "tools"}[p]
}

// Split divides a request's whole input, cached or not, by [Part].
type Split [partCount]Figure

func (r *Record) validate() error {
	if err := CheckFeature(r.Feature); err != nil {
		return err
	}
	u := r.Usage
	counts := [6 + partCount]int64{u.Input, u.CacheRead, u.CacheWrite, u.CacheWriteHour, u.Output, r.Reasoning.Tokens}
	for part, figure := range r.Split {
		counts[6+part] = figure.Tokens
	}
	for _, n := range counts {
		if n < 0 || n > MaxTokens {
			return fmt.Errorf("a request cannot have %d tokens; counts run from 0 to %d", n, MaxTokens)
		}
	}
	if r.Cost < 0 || r.Latency < 0 {
		return fmt.Errorf("a request cannot have a negative cost or latency (%v, %v)", r.Cost, r.Latency)
	}
	return nil
}

// merge joins two reports of one request.
func merge(stored, incoming Record) Record {
	best, other := stored, incoming
	if outranks(&incoming, &stored) {
		best, other = incoming, stored
	}
	// A reply is logged again as it grows, so the largest count is the final one.
	if other.Basis > best.Basis || (other.Basis == best.Basis && other.Usage.Output > best.Usage.Output) {
		best.Usage, best.Basis, best.Reasoning = other.Usage, other.Basis, other.Reasoning
		best.Cost, best.Priced = other.Cost, other.Priced
	}
	if best.Usage == stored.Usage && stored.Priced {
		best.Cost, best.Priced = stored.Cost, true // reading a log again does not reprice it
	}
	best.Failed = best.Failed || other.Failed
	best.Retry = best.Retry || other.Retry
	fill(&best.Split, other.Split)
	fill(&best.Latency, other.Latency)
	fill(&best.Session, other.Session)
	fill(&best.Project, other.Project)
	fill(&best.Agent, other.Agent)
	fill(&best.Task, other.Task)
	return best
}

// outranks prefers the original to its copies, and a later look at the original to an earlier.
func outranks(incoming, stored *Record) bool {
	if incoming.Source != stored.Source {
		return incoming.Source < stored.Source
	}
	if !incoming.Time.Equal(stored.Time) {
		return incoming.Time.Before(stored.Time)
	}
	return incoming.Session == stored.Session && incoming.Usage.Output >= stored.Usage.Output
}

func fill[T comparable](field *T, value T) {
	var zero T
	if *field == zero {
		*field = value
	}
}
