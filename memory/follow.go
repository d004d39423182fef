package memory

import (
	"cmp"
	"context"
	"math"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/terms"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/search"
)

// How much of its words code must share with what it was.
const (
	minLikenessInPlace = 0.35 // below this it was rewritten
	minLikenessMoved   = 0.6  // to be taken for it under another name or path
	// maxSuspects bounds the symbols that are read in search of one.
	maxSuspects = 200
)

// sketchSize is part of the stored format.
const sketchSize = 48

// viewAnchored is view, after following the anchors to where their code is now.
func (b *Bank) viewAnchored(ctx context.Context, read func(Reader) error) error {
	b.dropUnsavedMoves()
	var watched []string
	err := b.view(ctx, func(reader Reader) error {
		if b.options.Code != nil && len(b.index.WithKey(anchoredKey, classActive|classProposed)) > 0 {
			watched = b.index.Keys(watchPrefix, classActive|classProposed)
		}
		if len(watched) == 0 {
			return read(reader)
		}
		return nil
	})
	if err != nil || len(watched) == 0 {
		return err
	}
	if err := b.follow(ctx, watched); err != nil {
		return err
	}
	return b.view(ctx, read)
}

// follow reads only the memories whose code has changed since it was last seen.
func (b *Bank) follow(ctx context.Context, watched []string) error {
	a := b.anchorer(ctx)
	if a.code() == nil {
		return nil
	}
	watched = slices.DeleteFunc(watched, func(key string) bool {
		fields := strings.Split(key[len(watchPrefix):], "\x00")
		symbol, ok := a.lookup(fields[0], fields[1])
		return ok && strconv.FormatUint(symbol.Hash, 36) == fields[2] && AnchorState(fields[3]) != Deleted
	})
	if len(watched) == 0 {
		return nil
	}
	var memories []Memory
	err := b.view(ctx, func(reader Reader) (err error) {
		var ids []string
		for _, key := range watched {
			ids = append(ids, b.index.WithKey(key, classActive|classProposed)...)
		}
		slices.Sort(ids)
		memories, err = b.load(reader, slices.Compact(ids)...)
		return err
	})
	moved := moves{}
	var ids []string
	for _, m := range memories {
		for _, anchor := range m.Anchors {
			if now := a.follow(anchor); !reflect.DeepEqual(now, anchor) && !a.unsure[anchor.Path] && !a.unsure[now.Path] {
				moved[m.ID+anchor.watchKey()], ids = now, append(ids, m.ID)
			}
		}
	}
	if err != nil || len(ids) == 0 {
		return err
	}
	ids = slices.Compact(ids)
	saved := b.bookkeep(ctx, func(writer Writer) error {
		current, err := b.load(writer, ids...)
		if err != nil {
			return err
		}
		for _, m := range current {
			moved.apply(m)
		}
		return b.save(writer, current...)
	})
	if saved {
		return nil
	}
	return b.view(ctx, func(reader Reader) error {
		b.unsavedMoves = moved
		current, err := b.load(reader, ids...)
		b.index.Put(documents(current)...)
		return err
	})
}

// moves holds anchors as they are now, by their memory's ID and their former watch key.
type moves map[string]Anchor

func (moved moves) apply(m Memory) {
	for i, anchor := range m.Anchors {
		if now, ok := moved[m.ID+anchor.watchKey()]; ok {
			m.Anchors[i] = now
		}
	}
}

// dropUnsavedMoves returns to what the store says, so that the moves are found, and tried, again.
func (b *Bank) dropUnsavedMoves() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.unsavedMoves != nil {
		b.index, b.unsavedMoves = nil, nil
	}
}

// follow returns anchor as it stands in the code now. No state is final: the
// code may come back with the next save or checkout.
func (a *anchorer) follow(anchor Anchor) Anchor {
	symbol, ok := a.lookup(anchor.Path, anchor.Symbol)
	switch {
	case ok && anchor.Sketch == nil:
		return a.describe(anchor.Path, anchor.Symbol) // It was made without the code at hand.
	case ok && symbol.Hash == anchor.Hash && anchor.State != Deleted:
		return anchor
	case !ok:
		successors := a.successors(anchor)
		if len(successors) == 0 {
			anchor.State = Deleted
			return anchor
		}
		symbol, anchor.Was = successors[0], cmp.Or(anchor.Was, anchor.Name())
	}
	anchor.Path, anchor.Symbol, anchor.Hash, anchor.State = symbol.Path, symbol.Name, symbol.Hash, Intact
	if anchor.Was == anchor.Name() {
		anchor.Was = ""
	}
	if likeness(anchor.Sketch, a.sketch(symbol)) < minLikenessInPlace {
		anchor.State = Rewritten
	}
	return anchor
}

// successors returns the code elsewhere that anchor could have become, likeliest first.
func (a *anchorer) successors(anchor Anchor) []Symbol {
	if anchor.Sketch == nil {
		return nil
	}
	var suspects []Symbol
	if anchor.Symbol != "" {
		suspects = slices.Concat(a.code().Find(bareName(anchor.Symbol)), a.code().WithHash(anchor.Hash), a.symbolsIn(anchor.Path))
	} else {
		paths := a.code().FindFiles(path.Base(anchor.Path))
		for _, symbol := range a.code().WithHash(anchor.Hash) {
			paths = append(paths, symbol.Path)
		}
		for _, path := range paths[:min(len(paths), maxSuspects)] {
			file, _ := a.lookup(path, "")
			suspects = append(suspects, file)
		}
	}
	scores := map[Symbol]float64{}
	var found []Symbol
	for _, suspect := range suspects[:min(len(suspects), maxSuspects)] {
		place := Anchor{Path: suspect.Path, Symbol: suspect.Name}.String()
		if _, seen := scores[suspect]; seen || place == anchor.String() || slices.Contains(anchor.Lookalikes, place) {
			continue
		}
		if scores[suspect] = likeness(anchor.Sketch, a.sketch(suspect)); scores[suspect] >= minLikenessMoved {
			found = append(found, suspect)
		}
		if suspect.Name == anchor.Symbol || suspect.Path == anchor.Path {
			scores[suspect] += 0.1
		}
	}
	slices.SortStableFunc(found, func(a, b Symbol) int { return cmp.Compare(scores[b], scores[a]) })
	return found
}

func bareName(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// sketch is a MinHash of a symbol's words but its name, or of the names in a file.
func (a *anchorer) sketch(symbol Symbol) []byte {
	return cached(a.sketches, symbol, func() []byte { return minHash(a.wordsOf(symbol)) })
}

func (a *anchorer) wordsOf(symbol Symbol) (words []string) {
	if symbol.Name != "" {
		own := bareName(symbol.Name)
		source, err := a.code().Source(symbol)
		if err != nil {
			a.unsure[symbol.Path] = true
		}
		return slices.DeleteFunc(slices.Collect(terms.Words(source)), func(word string) bool { return word == own })
	}
	for _, inside := range a.symbolsIn(symbol.Path) {
		words = append(words, inside.Name)
	}
	return words
}

func minHash(words []string) []byte {
	if len(words) == 0 {
		return nil
	}
	least := slices.Repeat([]uint64{math.MaxUint64}, sketchSize)
	for _, word := range words {
		hash := search.Hash(word)
		for i := range least {
			hash = (hash ^ hash>>31) * 0x9e3779b97f4a7c15
			least[i] = min(least[i], hash)
		}
	}
	sketch := make([]byte, sketchSize)
	for i, hash := range least {
		sketch[i] = byte(hash >> 16)
	}
	return sketch
}

// likeness estimates the share of their words that two pieces of code have in common.
func likeness(a, b []byte) float64 {
	if len(a) != len(b) || len(a) == 0 {
		return 0
	}
	equal := 0
	for i := range a {
		if a[i] == b[i] {
			equal++
		}
	}
	return float64(equal) / float64(len(a))
}
