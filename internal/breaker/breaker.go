// Package breaker spots an agent that edits the same code again and again, and
// gets the same failure each time.
package breaker

import (
	"maps"
	"slices"
	"time"
)

const (
	maxStreaks = 16
	maxEdited  = 200
	// patience is how many times longer a test may fail in ever new ways than in one way.
	patience = 3
	// A pause of maxPause between rounds ends a loop: someone has been thinking.
	maxPause = 30 * time.Minute
)

// A Breaker follows one conversation. Its zero value is ready, and its JSON form keeps it.
type Breaker struct {
	// Edited holds the code that has been edited since the last check.
	Edited  []string  `json:"edited,omitempty"`
	Streaks []*streak `json:"streaks,omitempty"`
}

// A streak is the rounds of editing that have ended in one failure.
type streak struct {
	Command string `json:"command"`
	// Names identifies what fails. Manner adds how, and is zero for a streak of any manner.
	Names  uint64 `json:"names"`
	Manner uint64 `json:"manner,omitempty"`
	// Rounds counts, for each piece of code, the rounds in which it was edited.
	Rounds map[string]int `json:"rounds,omitempty"`
	Since  time.Time      `json:"since"`
	Latest time.Time      `json:"latest"`
	Warned bool           `json:"warned,omitempty"`
}

// A Loop is what tripped the breaker.
type Loop struct {
	Code    string
	Edits   int
	Failure Failure
	Since   time.Time
	// Halt means that it has gone on for as long again after the warning.
	Halt bool
}

// Edit notes that a symbol or a file was edited.
func (b *Breaker) Edit(code string) {
	if !slices.Contains(b.Edited, code) && len(b.Edited) < maxEdited {
		b.Edited = append(b.Edited, code)
	}
}

// Pass notes that a check succeeded. Edits stay on record, as a build often passes just before the tests fail.
func (b *Breaker) Pass(command string) {
	b.Streaks = slices.DeleteFunc(b.Streaks, func(s *streak) bool { return s.Command == command })
}

// Fail notes that a check failed. It returns a loop once the same code has been
// edited in limit rounds that ended alike, and again at twice as many.
func (b *Breaker) Fail(command string, failure Failure, now time.Time, limit int) *Loop {
	edited := b.Edited
	b.Edited = nil
	b.Streaks = slices.DeleteFunc(b.Streaks, func(s *streak) bool { return now.Sub(s.Latest) > maxPause })
	same, similar := b.streak(command, failure.names(), failure.manner, now), b.streak(command, failure.names(), 0, now)
	for _, code := range edited {
		same.Rounds[code]++
		similar.Rounds[code]++
	}
	loop := same.trip(edited, limit)
	if loop == nil && !same.Warned {
		loop = similar.trip(edited, patience*limit)
	}
	if loop == nil {
		return nil
	}
	if loop.Failure = failure; loop.Halt {
		b.Streaks = nil // Whoever restarts the agent has heard of it.
	}
	return loop
}

// streak finds or starts a streak, and makes it the latest.
func (b *Breaker) streak(command string, names, manner uint64, now time.Time) *streak {
	found := &streak{Names: names, Manner: manner, Since: now}
	if i := slices.IndexFunc(b.Streaks, func(s *streak) bool { return s.Names == names && s.Manner == manner }); i >= 0 {
		found = b.Streaks[i]
		b.Streaks = slices.Delete(b.Streaks, i, i+1)
	}
	if found.Command, found.Latest = command, now; found.Rounds == nil {
		found.Rounds = map[string]int{}
	}
	b.Streaks = append(b.Streaks[max(len(b.Streaks)-maxStreaks+1, 0):], found)
	return found
}

func (s *streak) trip(edited []string, limit int) *Loop {
	loop := &Loop{Since: s.Since}
	for _, code := range slices.Sorted(maps.Keys(s.Rounds)) {
		if s.Rounds[code] > loop.Edits && slices.Contains(edited, code) {
			loop.Code, loop.Edits = code, s.Rounds[code]
		}
	}
	if loop.Halt = loop.Edits >= 2*limit; loop.Edits < limit || s.Warned && !loop.Halt {
		return nil
	}
	s.Warned = true
	return loop
}
