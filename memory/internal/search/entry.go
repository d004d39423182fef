package search

import (
	"encoding/binary"
	"math"
)

var order = binary.LittleEndian

// An entry is what the index keeps of a memory besides its terms. It has the
// same bytes in memory as in a snapshot, so that a new process decodes nothing.
type entry [entrySize]byte

// Where each field of an entry starts.
const (
	timeAt     = 0
	gistAt     = 8
	standingAt = 16
	contentAt  = 20
	sessionAt  = 24
	idEndAt    = 28
	lengthAt   = 32
	massAt     = 34
	classAt    = 36
	asksAt     = 37
	entrySize  = 38
)

func newEntry(doc Doc, length int, mass float64) (e entry) {
	e.setFacts(doc.Facts)
	order.PutUint32(e[contentAt:], doc.content())
	if doc.Session != "" {
		order.PutUint32(e[sessionAt:], uint32(Hash(doc.Session))|1)
	}
	order.PutUint16(e[lengthAt:], uint16(min(length, 1<<15)))
	order.PutUint16(e[massAt:], uint16(min(mass*10, 1<<15)))
	if doc.asks() {
		e[asksAt] = 1
	}
	return e
}

func (e *entry) setFacts(facts Facts) {
	order.PutUint64(e[timeAt:], uint64(facts.Time))
	order.PutUint64(e[gistAt:], facts.Gist)
	order.PutUint32(e[standingAt:], math.Float32bits(facts.Standing))
	e[classAt] = facts.Class
}

func (e *entry) facts() Facts {
	return Facts{Time: e.time(), Gist: e.gist(), Standing: e.standing(), Class: e.class()}
}

func (e *entry) time() int64       { return int64(order.Uint64(e[timeAt:])) }
func (e *entry) gist() uint64      { return order.Uint64(e[gistAt:]) }
func (e *entry) standing() float32 { return math.Float32frombits(order.Uint32(e[standingAt:])) }
func (e *entry) asks() bool        { return e[asksAt] != 0 }

// class is 0 once the memory is removed.
func (e *entry) class() uint8 { return e[classAt] }

// content is a hash of all that was indexed.
func (e *entry) content() uint32 { return order.Uint32(e[contentAt:]) }

// session is a hash, and 0 for none.
func (e *entry) session() uint32 { return order.Uint32(e[sessionAt:]) }

// length counts its words, and mass adds up the salience of the distinct ones.
func (e *entry) length() int   { return int(order.Uint16(e[lengthAt:])) }
func (e *entry) mass() float64 { return float64(order.Uint16(e[massAt:])) / 10 }

// idEnd is where its ID ends in Index.ids. It starts where the one before ends.
func (e *entry) idEnd() int       { return int(order.Uint32(e[idEndAt:])) }
func (e *entry) setIDEnd(end int) { order.PutUint32(e[idEndAt:], uint32(end)) }
