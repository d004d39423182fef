package session

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/zeebo/xxh3"

	"github.com/ctx-lsp/ctx-lsp/internal/atomicfile"
)

const (
	maxIdle = 30 * 24 * time.Hour
	// lockPatience outlasts any hook that holds the lock.
	lockPatience = 3 * time.Second
	// ticketLife covers the wait for a person to approve a tool call.
	ticketLife = 10 * time.Minute
)

// A Store holds the sessions of one work tree.
type Store struct{ dir, root string }

// NewStore touches no file.
func NewStore(cacheDir, root string) Store {
	return Store{dir: filepath.Join(cacheDir, "sessions-v1"), root: root}
}

func (s Store) path(extension string, parts ...string) string {
	return filepath.Join(s.dir, fmt.Sprintf("%x.%s", xxh3.HashString128(strings.Join(parts, "\x00")).Bytes(), extension))
}

// Update lets change alter a conversation's state, which is kept unless change fails.
// It calls change exactly once, with a blank state if the stored one cannot be had.
func (s Store) Update(ctx context.Context, key Key, change func(*State) error) (changeErr, storeErr error) {
	lock := flock.New(s.path("lock", s.root, key.ID, key.Subagent))
	defer lock.Close()
	waiting, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	if storeErr = os.MkdirAll(s.dir, 0o700); storeErr == nil {
		_, storeErr = lock.TryLockContext(waiting, time.Millisecond)
	}
	if storeErr != nil {
		return change(&State{}), storeErr
	}
	state, before := s.load(key)
	if err := change(state); err != nil {
		return err, nil
	}
	after, err := json.Marshal(state)
	if err != nil || slices.Equal(before, after) {
		return nil, err
	}
	return nil, atomicfile.Write(s.path("json", s.root, key.ID, key.Subagent), after)
}

// load takes a missing or damaged file for a new session.
func (s Store) load(key Key) (state *State, text []byte) {
	text, err := os.ReadFile(s.path("json", s.root, key.ID, key.Subagent))
	if state = new(State); err != nil || json.Unmarshal(text, state) != nil {
		state = new(State)
	}
	generation, _ := os.ReadFile(s.path("generation", key.ID))
	if state.Generation != string(generation) {
		state.Generation, state.Held = string(generation), Held{}
	}
	return state, text
}

// StartAfresh records that a session and its subagents hold nothing, in whichever
// projects they have worked. It waits for no lock, as missing it would withhold code.
func (s Store) StartAfresh(id string) error {
	return atomicfile.Write(s.path("generation", id), []byte(rand.Text()))
}

// SetLatest makes a session the one that the next will be told of.
func (s Store) SetLatest(id string) error {
	return atomicfile.Write(s.path("latest", s.root), []byte(id))
}

// Latest returns the story of the session whose turn ended last.
func (s Store) Latest() Story {
	id, err := os.ReadFile(s.path("latest", s.root))
	if err != nil {
		return Story{}
	}
	state, _ := s.load(Key{ID: string(id)})
	return state.Story
}

// Announce says which conversation is about to make a tool call, since the
// call itself does not tell. Two that announce the same call both go unnamed.
func (s Store) Announce(call string, key Key) error {
	path := s.path("ticket", s.root, call)
	if other, waiting := readTicket(path); waiting && other != key {
		key = Key{}
	}
	text, err := json.Marshal(key)
	return errors.Join(err, atomicfile.Write(path, text))
}

// Claim returns the conversation that announced a call, once.
func (s Store) Claim(call string) (Key, bool) {
	path := s.path("ticket", s.root, call)
	key, waiting := readTicket(path)
	return key, waiting && os.Remove(path) == nil && key.ID != ""
}

func readTicket(path string) (key Key, waiting bool) {
	if info, err := os.Stat(path); err != nil || time.Since(info.ModTime()) > ticketLife {
		return key, false
	}
	text, err := os.ReadFile(path)
	return key, err == nil && json.Unmarshal(text, &key) == nil
}

// Due reports whether a chore has not been started within an interval, and notes that it starts now.
func (s Store) Due(chore string, interval time.Duration) bool {
	path := s.path("chore", s.root, chore)
	if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()).Abs() < interval {
		return false
	}
	return atomicfile.Write(path, nil) == nil
}

// Prune deletes what has not changed for long, in all projects, at most once a day.
func (s Store) Prune() {
	if !s.Due("prune", 24*time.Hour) {
		return
	}
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && isAbandoned(info) {
			_ = os.Remove(filepath.Join(s.dir, entry.Name()))
		}
	}
}

func isAbandoned(info fs.FileInfo) bool {
	age := time.Since(info.ModTime())
	return age > maxIdle || filepath.Ext(info.Name()) == ".ticket" && age > ticketLife
}
