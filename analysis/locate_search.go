package analysis

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/postings"
	"github.com/ctx-lsp/ctx-lsp/internal/parallel"
	"github.com/ctx-lsp/ctx-lsp/internal/rank"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

// A search is one task on its way through a snapshot. It scores every file
// cheaply, and then gathers all the evidence for the few that stand out.
type search struct {
	*Snapshot
	query   *rank.Query
	terms   []term
	byText  map[string]*term
	names   map[string][]rank.Name // by terms.Key
	spelled map[string]float32     // how strongly the task spells out a terms.Key

	// magnitude is the length of the vector of the terms' weights, which makes scores of long and short tasks alike.
	magnitude float32

	meanFileLength, meanPassageLength float32

	candidates []*candidate
	byIndex    []*candidate // by index into files
}

// A term is a term of the task, with what the project makes of it.
type term struct {
	rank.Term
	hashes []postings.Term
	files  int // of source code, that hold it
	// Inverse document frequencies, among the files and the passages of source code.
	fileRarity, passageRarity float32
}

// A reading is a score under each reading of the task.
type reading struct{ all, title, code float32 }

func (r *reading) add(t *term, score float32) {
	r.all += t.All * score
	r.title += t.Title * score
	r.code += t.Code * score
}

func (r *reading) raise(to reading) {
	r.all, r.title, r.code = max(r.all, to.all), max(r.title, to.title), max(r.code, to.code)
}

// A glance is what the first pass learns of a file.
type glance struct {
	index  int
	class  fileClass
	length float32
	counts []termCount
	places []pointer
	open   bool

	match, names reading
	promise      float32
}

type termCount struct {
	term, count, passages uint16
	inName                bool
}

func (s *Snapshot) gather(task string, open []string) ([]*candidate, error) {
	q := newSearch(s, rank.Parse(task))
	glances := make([]glance, len(s.files))
	const batch = 64
	parallel.For((len(glances)+batch-1)/batch, func(n int) {
		counts := make([]termCount, 0, batch*len(q.terms)/4)
		for i := n * batch; i < min((n+1)*batch, len(glances)); i++ {
			glances[i], counts = q.glanceAt(i, counts)
		}
	})
	for _, file := range open {
		if i, ok := s.fileIndex(file); ok {
			glances[i].open = true
		}
	}
	q.measureRarity(glances)
	q.followPlaces(glances)
	q.shortlist(glances)
	if err := q.examine(); err != nil {
		return nil, err
	}
	return q.candidates, nil
}

func newSearch(s *Snapshot, query *rank.Query) *search {
	q := &search{
		Snapshot: s, query: query, terms: make([]term, len(query.Terms)),
		byText: map[string]*term{}, names: map[string][]rank.Name{}, spelled: map[string]float32{}, byIndex: make([]*candidate, len(s.files)),
	}
	squares := float32(1)
	for i, t := range query.Terms {
		if !terms.IsCJK(t.Text) { // most code has no Chinese, and its English counts already
			squares += t.All * t.All
		}
		q.terms[i] = term{Term: t}
		if t.Alike == nil {
			q.terms[i].hashes = []postings.Term{postings.TermOf(t.Text)}
		}
		for _, text := range t.Alike {
			q.terms[i].hashes = append(q.terms[i].hashes, postings.TermOf(text))
			if known := q.byText[text]; known == nil || known.Loose && !t.Loose {
				q.byText[text] = &q.terms[i]
			}
		}
		q.byText[t.Text] = &q.terms[i]
		for _, key := range append([]string{terms.Key(strings.ReplaceAll(t.Word, " ", ""))}, t.Alike...) {
			q.spelled[key] = max(q.spelled[key], min(t.All/2, 1))
		}
	}
	q.magnitude = float32(math.Sqrt(float64(squares)))
	for _, name := range query.Names {
		key := terms.Key(name.Text)
		q.names[key] = append(q.names[key], name)
	}
	return q
}

// glanceAt counts the task's terms in a file, using the room that is left in counts.
func (q *search) glanceAt(index int, counts []termCount) (glance, []termCount) {
	f := q.files[index]
	g, start := glance{index: index, class: classOf(f), length: float32(f.words.Length)}, len(counts)
	for i := range q.terms {
		count, passages, inName := 0, 0, false
		for _, hash := range q.terms[i].hashes {
			found := f.words.Of(hash)
			for _, p := range found {
				count, inName = count+p.Count(), inName || p.InName()
			}
			passages += len(found) // a few count twice, which spares joining the lists
		}
		if passages > 0 {
			passages = min(passages, len(f.words.Passages), math.MaxUint16)
			counts = append(counts, termCount{uint16(i), uint16(min(count, math.MaxUint16)), uint16(passages), inName})
		}
	}
	g.counts = counts[start:]
	return g, counts
}

func (q *search) measureRarity(glances []glance) {
	anySource := slices.ContainsFunc(glances, func(g glance) bool { return g.class == sourceFile })
	inFiles, inPassages := make([]int, len(q.terms)), make([]int, len(q.terms))
	files, passages, length := 0, 0, 1.0
	for i := range glances {
		if g := &glances[i]; g.class == sourceFile || !anySource {
			files, passages, length = files+1, passages+len(q.files[i].words.Passages), length+float64(g.length)
			for _, c := range g.counts {
				inFiles[c.term]++
				inPassages[c.term] += int(c.passages)
			}
		}
	}
	q.meanFileLength, q.meanPassageLength = float32(length/float64(max(files, 1))), float32(length/float64(max(passages, 1)))
	for i := range q.terms {
		q.terms[i].files = inFiles[i]
		q.terms[i].fileRarity, q.terms[i].passageRarity = rarity(inFiles[i], files), rarity(inPassages[i], passages)
	}
}

// rarity is BM25's inverse document frequency.
func rarity(holding, all int) float32 {
	return float32(math.Log((float64(all) + 1) / (float64(max(holding, 1)) + 0.5)))
}

// saturate is BM25's term frequency, for a text of some multiple of the mean length.
func saturate(count, relativeLength, k1, b float32) float32 {
	return count / (count + k1*(1-b+b*relativeLength))
}

// shortlistSizes says how many files of each class are examined.
var shortlistSizes = [...]int{sourceFile: 50, testFile: 6, generatedFile: 2, proseFile: 3, dataFile: 3}

func (q *search) shortlist(glances []glance) {
	var best, bestNames reading
	var promising []*glance
	for i := range glances {
		g := &glances[i]
		for _, c := range g.counts {
			t := &q.terms[c.term]
			g.match.add(t, t.fileRarity*saturate(float32(c.count), g.length/q.meanFileLength, 1.6, 0.6))
			if c.inName {
				g.names.add(t, t.fileRarity)
			}
		}
		if g.class == sourceFile {
			best.raise(g.match)
			bestNames.raise(g.names)
		}
	}
	for i := range glances {
		g := &glances[i]
		g.promise = 2*ratio(g.match.all, best.all) + ratio(g.match.title, best.title) + ratio(g.names.all, bestNames.all)/2
		g.promise += q.spelled[terms.Key(subjectOf(q.files[i].Path))]
		for _, p := range g.places {
			g.promise += p.strength
		}
		if (g.promise > 0 || g.open) && len(q.files[i].words.Passages) > 0 {
			promising = append(promising, g)
		}
	}
	slices.SortFunc(promising, func(a, b *glance) int {
		return cmp.Or(cmp.Compare(b.promise, a.promise), cmp.Compare(a.index, b.index))
	})
	room := shortlistSizes
	for _, g := range promising {
		if room[g.class]--; room[g.class] >= 0 || g.open {
			f := q.files[g.index]
			c := &candidate{file: f, glance: *g, folder: path.Dir(f.Path), subject: subjectOf(f.Path)}
			q.candidates, q.byIndex[g.index] = append(q.candidates, c), c
		}
	}
}

// ratio is part over whole, where a whole of zero counts as equal to any part above zero.
func ratio(part, whole float32) float32 {
	switch {
	case whole > 0:
		return part / whole
	case part > 0:
		return 1
	}
	return 0
}
