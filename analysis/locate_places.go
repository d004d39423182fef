package analysis

import (
	"math"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/rank"
)

// A pointer is a place in the task that means this file.
type pointer struct {
	line     int
	depth    int     // how many places with a line precede it, among those of the project
	strength float32 // 1 if it can mean no other file
	inFrame  bool    // a stack trace names the function there
	moved    bool    // that function no longer holds the trace's line, so line is where it starts
}

// followPlaces finds the files that the task names. Of namesakes, it takes those that share most of the path.
func (q *search) followPlaces(glances []glance) {
	if len(q.query.Places) == 0 {
		return
	}
	byName := map[string][]int{}
	for _, place := range q.query.Places {
		byName[rank.Stem(place.Path)] = nil
	}
	for i, f := range q.files {
		if namesakes, wanted := byName[rank.Stem(f.Path)]; wanted {
			byName[rank.Stem(f.Path)] = append(namesakes, i)
		}
	}
	depth := 0
	for _, place := range q.query.Places {
		var meant []int
		most := 0
		for _, i := range byName[rank.Stem(place.Path)] {
			shared := place.SharedSegments(q.files[i].Path)
			if shared > most {
				most, meant = shared, nil
			}
			if shared == most && shared > 0 {
				meant = append(meant, i)
			}
		}
		sure := false
		for _, i := range meant {
			strength := 1 / float32(len(meant))
			if most == 1 && strings.Contains(place.Path, "/") && strings.Contains(q.files[i].Path, "/") {
				strength /= 4 // the folders differ, so it is likely some library's file
			}
			p := pointer{line: place.Line, depth: depth, strength: strength}
			if place.Function != "" {
				p.followFunction(q.files[i], place.Function)
			}
			glances[i].places, sure = append(glances[i].places, p), sure || p.strength > 0.25
		}
		if sure && place.Line > 0 {
			depth++
		}
	}
}

// followFunction corrects a frame from another version of a file, by the nearest function of its name.
func (p *pointer) followFunction(f *file, name string) {
	traced, nearest := p.line, math.MaxInt
	for id, def := range f.visible() {
		if !def.Kind.IsCallable() || f.name(id) != name {
			continue
		}
		first, last := f.facts.Line(def.Span.Start), f.lastLine(def.Span)
		if distance := max(first-traced, traced-last, 0); distance < nearest {
			if nearest, p.inFrame, p.moved, p.line = distance, true, distance > 0, traced; p.moved {
				p.line = f.facts.Line(def.NameAt)
			}
		}
	}
}

// markPlaces notes the passages and definitions that the task points at, and the first frames of its trace.
func (c *candidate) markPlaces(frames int) {
	for _, p := range c.places {
		if p.line < 1 || p.line > len(c.facts.Lines) {
			continue
		}
		at, strength := c.words.At(p.line), p.strength*nearness(p.depth)
		id := c.words.Passages[at].Def
		if raise(&c.defs[id].holdsLine, strength); !p.moved {
			raise(&c.evidence.Passages[at].Signals[rank.HoldsLine], strength)
		}
		if p.inFrame && p.strength == 1 && p.depth < frames && id != lang.FileDef {
			c.defs[id].topFrame = true
		}
	}
}

// nearness falls from 1 with a frame's distance from the top of its trace.
func nearness(depth int) float32 { return 2 / float32(2+depth) }
