package pack

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/tokenest"
)

// An excerpt is what the pack quotes of one file.
type excerpt struct {
	analysis.File
	chance   float64
	fence    fence
	runs     []run  // in the order of the file
	listedAs string // see pathOf
}

// A run is consecutive lines, under a marker that says where they are.
type run struct {
	first, last int
	marker      string
	text        string
	tokens      int // of text
	best        *wish
	symbol      string
}

func (r *run) cost() int { return tokenest.Of(r.marker) + r.tokens }

// maxGap is how many lines between two runs cost less than a second marker and the reader's doubt.
// Within a function, a hole hides what the lines around it depend on.
const (
	maxGap           = 3
	maxGapInFunction = 8
)

const mostBytesPerToken = 6

// grant quotes the wishes that fit, while holding some tokens back.
func (b *builder) grant(held int) error {
	b.held = held
	refused := b.wishes[:0]
	for _, w := range b.wishes {
		if b.isHopeless(w) {
			refused = append(refused, w)
			continue
		}
		if err := b.skipLicence(w); err != nil {
			return err
		}
		if w.first > w.last {
			continue
		}
		switch fits, err := b.quote(w); {
		case err != nil:
			return err
		case fits:
			b.granted = append(b.granted, w)
		default:
			refused = append(refused, w)
		}
	}
	b.wishes = refused
	return nil
}

// isHopeless spares reading and counting lines that cannot get in.
func (b *builder) isHopeless(w *wish) bool {
	const usualBytesPerToken, markerTokens = 5, 8
	if w.tier != likely {
		return w.size/mostBytesPerToken > b.left-b.held
	}
	return w.size/usualBytesPerToken+markerTokens > b.left-b.held || w.needs != nothing && b.excerptOf(w.path) == nil
}

// quote adds lines to the pack if they fit, joining them to the runs that they touch.
func (b *builder) quote(w *wish) (bool, error) {
	e, cost := b.excerptOf(w.path), 0
	if e == nil {
		file, _ := b.snap.File(w.path)
		e = &excerpt{File: file}
		cost = tokenest.Of(e.heading())
	}
	gap := maxGap
	if w.inFunction {
		gap = maxGapInFunction
	}
	from := 0
	for from < len(e.runs) && e.runs[from].last+gap+1 < w.first {
		from++
	}
	joined, to := run{first: w.first, last: w.last, best: w}, from
	for ; to < len(e.runs) && e.runs[to].first <= w.last+gap+1; to++ {
		old := &e.runs[to]
		joined.first, joined.last = min(joined.first, old.first), max(joined.last, old.last)
		if cost -= old.cost(); old.best.chance >= joined.best.chance {
			joined.best = old.best
		}
	}
	if w.needs == adjacent && from == to {
		return false, nil
	}
	if err := b.read(e, &joined, e.runs[from:to]); err != nil {
		return false, err
	}
	wider := e.fence.around(joined.marker).around(joined.text)
	if !b.take(cost + joined.cost() + wider.cost() - e.fence.cost()) {
		return false, nil
	}
	if len(e.runs) == 0 {
		b.excerpts = append(b.excerpts, e)
	}
	e.fence = wider
	e.runs, e.chance = slices.Replace(e.runs, from, to, joined), max(e.chance, w.fileChance)
	return true, nil
}

// read fills in a run, counting only the lines that the runs inside it lack.
func (b *builder) read(e *excerpt, r *run, inside []run) (err error) {
	if r.text, err = b.snap.Lines(e.Path, r.first, r.last); err != nil {
		return err
	}
	next := r.first
	for _, old := range append(slices.Clone(inside), run{first: r.last + 1}) {
		between, _ := b.snap.Lines(e.Path, next, old.first-1) // the text is held by now
		r.tokens, next = r.tokens+tokenest.Of(between)+old.tokens, old.last+1
	}
	if symbol := b.snap.Symbol(r.best.symbol); symbol.Kind != lang.File {
		r.symbol = symbol.Qualified
	}
	r.marker = b.marker(e, r)
	return nil
}

func (b *builder) excerptOf(file string) *excerpt {
	if i := slices.IndexFunc(b.excerpts, func(e *excerpt) bool { return e.Path == file }); i >= 0 {
		return b.excerpts[i]
	}
	return nil
}

// quotes reports whether a line stands in the pack.
func (b *builder) quotes(file string, line int) bool { return b.quotesAll(file, line, line) }

func (b *builder) quotesAll(file string, first, last int) bool {
	e := b.excerptOf(file)
	return e != nil && slices.ContainsFunc(e.runs, func(r run) bool { return r.first <= first && last <= r.last })
}

func (b *builder) sortedExcerpts() []*excerpt {
	return slices.SortedStableFunc(slices.Values(b.excerpts), func(a, b *excerpt) int { return cmp.Compare(b.chance, a.chance) })
}

func (e *excerpt) heading() string {
	if e.Garbled {
		return "## " + oneLine(e.Path) + " (not UTF-8, so all but its ASCII is garbled here)\n"
	}
	if e.Unsaved {
		return "## " + oneLine(e.Path) + " (unsaved text from the editor; the file on disk differs)\n"
	}
	return "## " + oneLine(e.Path) + "\n"
}

func (e *excerpt) print(out *strings.Builder) (items []Item) {
	body := make([]string, 0, 2*len(e.runs))
	for _, r := range e.runs {
		body = append(body, r.marker, r.text)
	}
	out.WriteString(e.heading())
	writeFenced(out, fenceLanguage(e.Path), body...)
	out.WriteString("\n")
	for _, r := range slices.SortedStableFunc(slices.Values(e.runs), func(a, b run) int { return byChance(a.best, b.best) }) {
		items = append(items, Item{
			Kind: Code, Path: e.Path, StartLine: r.first, EndLine: r.last, Symbol: r.symbol, Unsaved: e.Unsaved,
			Tokens: r.cost(), Reason: r.best.reason(),
		})
	}
	return items
}

// fenceLanguage returns a file's extension, which Markdown readers take as a language.
func fenceLanguage(file string) string {
	ext := strings.TrimPrefix(path.Ext(file), ".")
	if len(ext) > 6 || strings.Trim(ext, "abcdefghijklmnopqrstuvwxyz") != "" {
		return ""
	}
	return ext
}
