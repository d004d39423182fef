package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/postings"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/rank"
)

// A Match is a passage that a task may have to change: a short definition, a part
// of a long one, or what stands between definitions.
type Match struct {
	// Symbol is the definition that holds the passage, or else the file.
	Symbol             SymbolID
	Path               string
	StartLine, EndLine int
	Size               int // in bytes
	// Chance estimates the share of the task's edits that fall in the passage,
	// and FileChance the share that fall anywhere in its file.
	Chance, FileChance float64
	// Named means that the task's first line names the definition, and hardly any other
	// answers to that name, or that it is among the innermost frames of a stack trace.
	Named bool
	// Imports means that the passage lists its file's imports.
	Imports bool

	file    *candidate
	passage int
}

// minChance is below what is worth a reader's time, however much room there is.
const minChance = 5e-5

// surelyNamed is the least credit of a name that is spelled exactly, in a single file.
const surelyNamed = 0.69

// Locate returns the passages where a task's work most likely is, best first.
// The task is a sentence or a whole bug report, in English or Chinese; the names,
// paths, stack traces and messages in it all count. Open lists files that the
// task is known to be about. It fails only with [ErrChanged].
func (s *Snapshot) Locate(task string, open ...string) ([]Match, error) {
	candidates, err := s.gather(task, open)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(candidates, func(a, b *candidate) int { return a.index - b.index })
	// Most passages are dropped, and a match is large, so they are ranked in a smaller form.
	type ranked struct {
		chance        float64
		file, passage int32
	}
	var kept []ranked
	fileChances := rank.FileChances(evidenceOf(candidates))
	for i, fileChance := range fileChances {
		if fileChance < minChance {
			continue
		}
		for at, chance := range candidates[i].evidence.PassageChances() {
			if fileChance*chance >= minChance {
				kept = append(kept, ranked{fileChance * chance, int32(i), int32(at)})
			}
		}
	}
	slices.SortFunc(kept, func(a, b ranked) int {
		if a.chance != b.chance {
			return cmp.Compare(b.chance, a.chance)
		}
		return int(cmp.Or(a.file-b.file, a.passage-b.passage))
	})
	matches := make([]Match, len(kept))
	for i, r := range kept {
		matches[i] = candidates[r.file].matchAt(int(r.passage))
		matches[i].Chance, matches[i].FileChance = r.chance, fileChances[r.file]
	}
	return matches, nil
}

func (c *candidate) matchAt(passage int) Match {
	p := &c.words.Passages[passage]
	span, def := c.span(p), &c.defs[p.Def]
	named := def.titled >= surelyNamed || def.topFrame || c.class == dataFile && c.evidence.Passages[passage].Signals[rank.Titled] > 0
	return Match{
		Symbol: c.IDs[p.Def], Path: c.Path, StartLine: int(p.First), EndLine: int(p.Last), Size: int(span.End - span.Start),
		Named: named && p.Def != lang.FileDef && c.evidence.Prior >= -askedForPenalty, Imports: p.Role == postings.Imports,
		file: c, passage: passage,
	}
}

func evidenceOf(candidates []*candidate) []*rank.File {
	files := make([]*rank.File, len(candidates))
	for i, c := range candidates {
		files[i] = &c.evidence
	}
	return files
}

func (f *file) span(p *postings.Passage) lang.Span {
	if int(p.Last) < len(f.facts.Lines) {
		return lang.Span{Start: f.facts.Lines[p.First-1], End: f.facts.Lines[p.Last]}
	}
	return lang.Span{Start: f.facts.Lines[p.First-1], End: f.facts.Defs[lang.FileDef].Span.End}
}

// Reason says in words why the passage was chosen.
func (m Match) Reason() string {
	c := m.file
	signals := &c.evidence.Passages[m.passage].Signals
	var reasons []string
	say := func(holds bool, reason string) {
		if holds {
			reasons = append(reasons, reason)
		}
	}
	say(signals[rank.HoldsLine] > 0, "the task points at this line")
	say(signals[rank.HoldsLine] == 0 && signals[rank.DefHoldsLine] > 0, "the task points into it")
	say(signals[rank.Named] > 0, "the task names it")
	say(signals[rank.Quoted] >= 0.4, "the task quotes it")
	if words := c.matchedWords(m.passage); len(words) > 0 {
		reasons = append(reasons, fmt.Sprintf("matches %s", strings.Join(words, ", ")))
	}
	say(signals[rank.IsImports] > 0, "imports of a likely file")
	say(signals[rank.UsedByMatch] >= 0.5, "used by matching code")
	say(c.open, "in a file that was given")
	say(c.evidence.Signals[rank.PathNamed] > 0 && signals[rank.HoldsLine]+signals[rank.DefHoldsLine] == 0, "the task names its file")
	say(len(reasons) == 0, "in a likely file")
	return strings.Join(reasons, "; ")
}

// matchedWords returns the task's words that count most in a passage.
func (c *candidate) matchedWords(passage int) (words []string) {
	const shown = 4
	found := slices.DeleteFunc(slices.Clone(c.hits), func(h hit) bool {
		return !slices.ContainsFunc(h.postings, func(p postings.Posting) bool { return p.Passage() == passage })
	})
	slices.SortStableFunc(found, func(a, b hit) int { return cmp.Compare(b.All*b.passageRarity, a.All*a.passageRarity) })
	for _, h := range found {
		word := cmp.Or(h.Part, h.Word)
		if h.Loose {
			word = "a synonym of " + word
		}
		isExact := func(other hit) bool { return other.Word == h.Word && other.Part == "" && !other.Loose }
		if len(words) < shown && !slices.Contains(words, word) && (isExact(h) || !slices.ContainsFunc(found, isExact)) {
			words = append(words, word)
		}
	}
	return words
}
