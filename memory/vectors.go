package memory

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/philippgille/chromem-go"

	"github.com/ctx-lsp/ctx-lsp/internal/secrets"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/search"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/speech"
)

// Embedder turns texts into vectors that lie close for like meanings. Memories
// are embedded when they are first searched, so no write depends on it.
type Embedder interface {
	// Name identifies the model. When it changes, all memories are embedded again.
	Name() string
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// The part that vectors have in the meaning route; words have the rest.
const (
	builtinShare = 0.2
	modelShare   = 0.5
)

const (
	vectorPrefix = "vector/"
	embedBatch   = 32
	// One search spends at most embedTime on the embedder; the next goes on from there.
	embedTime = 10 * time.Second
	// After a failure the embedder is left alone for embedPause.
	embedPause = 30 * time.Second
)

// blend mixes similarities into the candidates' Meaning, with both on a scale of 0 to 1.
func blend(candidates []Candidate, nearest []chromem.Result, share float64) {
	similarity := map[string]float64{}
	if len(nearest) > 0 {
		high, low := nearest[0].Similarity, nearest[len(nearest)-1].Similarity
		if len(nearest) == 1 {
			low = 0
		}
		for _, near := range nearest {
			similarity[near.ID] = float64((near.Similarity - low) / max(high-low, 0.2))
		}
	}
	best := math.SmallestNonzeroFloat64
	for _, candidate := range candidates {
		best = max(best, candidate.Meaning)
	}
	for i := range candidates {
		candidate := &candidates[i]
		candidate.Meaning = (1-share)*(candidate.Meaning/best) + share*similarity[candidate.Memory.ID]*float64(candidate.Memory.standing())
	}
}

// nearestAmong applies the built-in embedder. Its vectors hold nothing that the
// index lacks but word order and spelling, so only the candidates are embedded.
func nearestAmong(ctx context.Context, text string, candidates []Candidate) []chromem.Result {
	query, collection := search.Embed(text), newCollection()
	for _, candidate := range candidates[:min(len(candidates), 2*minCandidates)] {
		if vector := search.Embed(speech.Clip(candidate.Memory.Text, 1<<10)); vector != nil {
			_ = collection.AddDocument(ctx, chromem.Document{ID: candidate.Memory.ID, Embedding: vector}) // It has all that is checked.
		}
	}
	nearest, _ := collection.QueryEmbedding(ctx, query, collection.Count(), nil, nil) // Without vectors, words decide alone.
	return nearest
}

func newCollection() *chromem.Collection {
	// Given no function, chromem would call OpenAI.
	refuse := func(context.Context, string) ([]float32, error) { return nil, errors.New("no vector was given") }
	collection, _ := chromem.NewDB().CreateCollection("memories", nil, refuse) // Only an empty name fails.
	return collection
}

// vectorIndex holds an [Embedder]'s vectors for all memories.
type vectorIndex struct {
	mu         sync.Mutex // taken before Bank.mu
	collection *chromem.Collection
	stamps     map[string]uint64 // by memory: what its vector was made from, and by
	size       int
	failed     time.Time
}

// nearest returns nil without an embedder, or with one that is down.
func (b *Bank) nearest(ctx context.Context, text string, limit int) []chromem.Result {
	v := &b.vectors
	v.mu.Lock()
	defer v.mu.Unlock()
	if b.options.Embedder == nil || b.options.Now().Sub(v.failed) < embedPause {
		return nil
	}
	query, err := b.embed(ctx, []string{secrets.Redact(text)})
	if err == nil {
		err = b.fillVectors(ctx, len(query[0]))
	}
	var nearest []chromem.Result
	if err == nil && v.collection.Count() > 0 {
		nearest, err = v.collection.QueryEmbedding(ctx, query[0], min(limit, v.collection.Count()), nil, nil)
	}
	if err != nil && ctx.Err() == nil {
		v.failed = b.options.Now()
		b.options.Warn(fmt.Errorf("recall used the built-in embedder, because %s failed: %w", b.options.Embedder.Name(), err))
	}
	return nearest
}

func (b *Bank) embed(ctx context.Context, texts []string) ([][]float32, error) {
	ctx, cancel := context.WithTimeout(ctx, embedTime)
	defer cancel()
	vectors, err := b.options.Embedder.Embed(ctx, texts)
	if err != nil {
		return nil, err
	}
	if len(vectors) != len(texts) {
		return nil, fmt.Errorf("it gave %d vectors for %d texts", len(vectors), len(texts))
	}
	for _, vector := range vectors {
		if search.Normalize(vector) == nil || len(vector) != len(vectors[0]) {
			return nil, errors.New("it gave an empty or uneven vector")
		}
	}
	return vectors, nil
}

// fillVectors brings the collection up to date: from the store where it can, else from the embedder.
func (b *Bank) fillVectors(ctx context.Context, size int) error {
	v := &b.vectors
	if v.size != size {
		v.collection, v.stamps, v.size = newCollection(), map[string]uint64{}, size
	}
	model := search.Hash(b.options.Embedder.Name()) + uint64(size)
	var missing []string
	err := b.view(ctx, func(reader Reader) (err error) {
		missing, err = b.loadVectors(ctx, reader, model)
		return err
	})
	if err != nil {
		return err
	}
	slices.Reverse(missing) // The newest matter most.
	deadline := time.Now().Add(embedTime)
	for batch := range slices.Chunk(missing, embedBatch) {
		if time.Now().After(deadline) {
			b.options.Warn(errors.New("some memories are not embedded yet; the next recall goes on with them"))
			break
		}
		if err := b.embedMemories(ctx, batch, model); err != nil {
			return err
		}
	}
	return nil
}

// loadVectors returns the memories that have no current vector in the store either.
func (b *Bank) loadVectors(ctx context.Context, reader Reader, model uint64) (missing []string, err error) {
	v := &b.vectors
	stored := map[string]map[string][]byte{}
	for id, facts := range b.index.IDs(search.AnyClass) {
		stamp := model ^ facts.Gist
		if v.stamps[id] == stamp {
			continue
		}
		// The first search reads all vectors at once, and later ones only the new.
		scope, prefix := b.scope(b.globals[id]), vectorPrefix+id
		if len(v.stamps) == 0 || stored[scope+vectorPrefix] != nil {
			prefix = vectorPrefix
		}
		if stored[scope+prefix] == nil {
			if stored[scope+prefix], err = reader.Values(scope, prefix); err != nil {
				return nil, err
			}
		}
		data := stored[scope+prefix][vectorPrefix+id]
		if len(data) != 8+4*v.size || binary.LittleEndian.Uint64(data) != stamp {
			missing = append(missing, id)
			continue
		}
		vector := make([]float32, v.size)
		if _, err := binary.Decode(data[8:], binary.LittleEndian, vector); err != nil {
			return nil, err
		}
		if err := v.add(ctx, id, stamp, vector); err != nil {
			return nil, err
		}
	}
	return missing, nil
}

func (b *Bank) embedMemories(ctx context.Context, ids []string, model uint64) error {
	var memories []Memory
	err := b.view(ctx, func(reader Reader) (err error) {
		memories, err = b.load(reader, ids...)
		return err
	})
	if err != nil || len(memories) == 0 {
		return err
	}
	texts := make([]string, len(memories))
	for i, m := range memories {
		texts[i] = speech.Clip(m.searchText(), 2<<10) // Small models refuse more.
	}
	vectors, err := b.embed(ctx, texts)
	if err != nil {
		return err
	}
	if len(vectors[0]) != b.vectors.size {
		return errors.New("it gave vectors of different lengths")
	}
	for i, m := range memories {
		if err := b.vectors.add(ctx, m.ID, model^gistOf(m.Text), vectors[i]); err != nil {
			return err
		}
	}
	b.bookkeep(ctx, func(writer Writer) error {
		for i, m := range memories {
			if !b.index.Has(m.ID) {
				continue // It was forgotten meanwhile.
			}
			data, err := binary.Append(binary.LittleEndian.AppendUint64(nil, b.vectors.stamps[m.ID]), binary.LittleEndian, vectors[i])
			if err == nil {
				err = writer.SetValue(b.scope(m.Global), vectorPrefix+m.ID, data)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return nil
}

func (v *vectorIndex) add(ctx context.Context, id string, stamp uint64, vector []float32) error {
	v.stamps[id] = stamp
	return v.collection.AddDocument(ctx, chromem.Document{ID: id, Embedding: vector})
}
