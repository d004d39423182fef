package analysis

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/postings"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/parallel"
	"github.com/ctx-lsp/ctx-lsp/internal/rank"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

// A candidate is a file that is examined passage by passage.
type candidate struct {
	*file
	glance
	folder   string
	subject  string
	hits     []hit
	passages []passageScores
	defs     []defScores
	evidence rank.File
}

// A hit is a term of the task that stands in a file.
type hit struct {
	*term
	postings []postings.Posting
}

type passageScores struct {
	match reading
	local reading // by each term's rarity within the file
	name  reading // against the names that it defines
	terms int     // how many of the task's own it holds
	heat  float32 // how sure it is to be relevant, from 0 to 1, before links are followed
}

type defScores struct {
	match, name reading
	cover       reading // the share of its name that the task holds
	length      float32 // in terms
	// How surely the task names it: as code, as code in the title, as a plain word, and before a dot.
	named, titled, byWord, asOwner float32
	heat, usedByMatch, holdsLine   float32
	topFrame                       bool // it is among the innermost frames of a stack trace
}

// examine fills in the evidence of the candidates.
func (q *search) examine() error {
	parallel.For(len(q.candidates), func(i int) { q.scorePassages(q.candidates[i]) })
	q.findNamed()
	q.findNamedInData()
	var bestPassage reading
	for _, c := range q.sources() {
		for i := range c.passages {
			bestPassage.raise(c.passages[i].match)
		}
	}
	if err := q.findPhrases(bestPassage.all); err != nil {
		return err
	}
	frames := 1
	if q.query.OnlyTrace {
		frames = 3
	}
	for _, c := range q.candidates {
		c.markPlaces(frames)
		c.warm(bestPassage.all)
	}
	q.followLinks()
	parallel.For(len(q.candidates), func(i int) {
		q.describePassages(q.candidates[i])
		q.describeFile(q.candidates[i])
	})
	q.compareFiles()
	return nil
}

// sources returns the candidates that set the standard for the others.
func (q *search) sources() []*candidate {
	sources := slices.DeleteFunc(slices.Clone(q.candidates), func(c *candidate) bool { return c.class != sourceFile })
	if len(sources) == 0 {
		return q.candidates
	}
	return sources
}

func (q *search) scorePassages(c *candidate) {
	passages := c.words.Passages
	c.passages, c.defs = make([]passageScores, len(passages)), make([]defScores, len(c.facts.Defs))
	c.evidence = rank.File{Path: c.Path, Passages: make([]rank.Passage, len(passages))}
	for i := range passages {
		c.defs[passages[i].Def].length += float32(passages[i].Length)
	}
	for _, counted := range c.counts {
		t := &q.terms[counted.term]
		found := c.words.OfAny(t.hashes)
		c.hits = append(c.hits, hit{t, found})
		local := float32(math.Sqrt(float64(t.passageRarity * rarity(len(found), len(passages)))))
		inDef := float32(0)
		for i, posting := range found {
			p, scores := &passages[posting.Passage()], &c.passages[posting.Passage()]
			frequency := saturate(float32(posting.Count()), float32(p.Length)/q.meanPassageLength, 0.9, 0.3)
			scores.match.add(t, t.passageRarity*frequency)
			if t.Alike == nil {
				scores.terms++
			}
			scores.local.add(t, local*frequency)
			raise(&c.evidence.Passages[posting.Passage()].Signals[rank.RarestWord], t.All*local/10)
			if posting.InName() {
				scores.name.add(t, t.passageRarity)
				if p.Role == postings.Head {
					c.defs[p.Def].name.add(t, t.passageRarity)
				}
			}
			if inDef += float32(posting.Count()); i+1 == len(found) || passages[found[i+1].Passage()].Def != p.Def {
				if def := &c.defs[p.Def]; p.Def != lang.FileDef && !c.facts.Defs[p.Def].Kind.IsType() {
					def.match.add(t, local*saturate(inDef, def.length/q.meanPassageLength, 1.2, 0.4))
				}
				inDef = 0
			}
		}
	}
}

// findNamed marks the definitions that the task names. Namesakes share the credit.
func (q *search) findNamed() {
	type mention struct {
		*candidate
		def  lang.DefID
		name rank.Name
		fit  float32
	}
	var mentions []mention
	qualified := map[rank.Name]bool{} // some definition fits the name and its qualifier
	var naming []lang.Span            // the passages that define a name with a word of the task
	for _, c := range q.candidates {
		naming = naming[:0]
		for i := range c.passages {
			if c.passages[i].name.all > 0 {
				naming = append(naming, c.span(&c.words.Passages[i]))
			}
		}
		for id, def := range c.visible() {
			if id == lang.FileDef || def.Kind == lang.Section || def.Kind == lang.Alias ||
				!slices.ContainsFunc(naming, func(span lang.Span) bool { return span.Start <= def.NameAt && def.NameAt < span.End }) {
				continue
			}
			for _, name := range q.names[terms.Key(c.name(id))] {
				fit := c.fit(id, name)
				mentions, qualified[name] = append(mentions, mention{c, id, name, fit}), qualified[name] || fit == 1
			}
		}
	}
	total, lastFile := map[rank.Name]float32{}, map[rank.Name]*candidate{}
	for i := range mentions {
		m := &mentions[i]
		if qualified[m.name] && m.fit < 1 {
			m.fit /= 3
		}
		if m.class == sourceFile && lastFile[m.name] != m.candidate {
			total[m.name], lastFile[m.name] = total[m.name]+m.fit, m.candidate
		}
	}
	for _, m := range mentions {
		credit := m.fit / float32(math.Sqrt(float64(max(total[m.name], 1))))
		// A field, or a short declaration, speaks for the passage that holds it.
		def := &m.defs[m.def]
		signals := &m.evidence.Passages[m.words.At(m.facts.Line(m.facts.Defs[m.def].NameAt))].Signals
		switch {
		case !m.name.AsCode:
			def.byWord = max(def.byWord, credit)
		case m.name.Qualifies:
			def.asOwner = max(def.asOwner, credit)
		case m.name.InTitle:
			def.titled = max(def.titled, credit)
			fallthrough
		default:
			def.named = max(def.named, credit)
		}
		raise(&signals[rank.Named], def.named)
		raise(&signals[rank.Titled], def.titled)
	}
}

// findNamedInData marks where a file of settings or queries holds an identifier from the title that
// few files share. Such a file has no definitions, but an SQL statement's id or a key is as good as one.
func (q *search) findNamedInData() {
	const mostFiles, mostPassages = 5, 2
	for _, c := range q.candidates {
		for _, h := range c.hits {
			isIdentifier := h.Code > 0 && h.Title > 0 && h.Part == "" && h.Text == terms.Key(h.Word)
			if c.class != dataFile || !isIdentifier || h.files > mostFiles || len(h.postings) > mostPassages || len(terms.Parts(h.Word)) < 2 {
				continue
			}
			for _, posting := range h.postings {
				signals := &c.evidence.Passages[posting.Passage()].Signals
				signals[rank.Named], signals[rank.Titled] = surelyNamed, surelyNamed
			}
			c.evidence.Signals[rank.DefinesNamed], c.evidence.Signals[rank.DefinesTitled] = surelyNamed, surelyNamed
		}
	}
}

// fit says how well a definition answers to a name with the same key, from 0 to 1.
func (c *candidate) fit(id lang.DefID, name rank.Name) float32 {
	def, fit := &c.facts.Defs[id], float32(0.7)
	if name.Qualifier != "" && (strings.EqualFold(name.Qualifier, c.ownerName(def)) ||
		strings.EqualFold(name.Qualifier, c.subject) || name.Qualifier == path.Base(c.folder)) {
		fit = 1
	}
	if c.name(id) != name.Text {
		fit *= 0.6
	}
	if def.Kind == lang.Field {
		fit *= 0.6
	}
	return fit
}

// findPhrases reads the passages that match well, for what the task quotes.
func (q *search) findPhrases(bestMatch float32) error {
	if q.query.Phrases.IsEmpty() {
		return nil
	}
	type site struct {
		*candidate
		at, order int
		match     float32
		phrases   []uint64
	}
	var sites []site
	for _, c := range q.candidates {
		for i := range c.passages {
			if match := c.passages[i].match.all; match > bestMatch/4 && c.passages[i].terms >= 2 {
				sites = append(sites, site{candidate: c, at: i, order: len(sites), match: match})
			}
		}
	}
	const maxSites = 80
	slices.SortFunc(sites, func(a, b site) int { return cmp.Or(cmp.Compare(b.match, a.match), a.order-b.order) })
	sites = sites[:min(len(sites), maxSites)]
	failures := make([]error, len(q.candidates))
	parallel.For(len(q.candidates), func(n int) {
		for i := range sites {
			if s := &sites[i]; s.candidate == q.candidates[n] {
				text, err := q.text(s.file)
				if failures[n] = err; err != nil {
					return
				}
				span := s.span(&s.words.Passages[s.at])
				s.phrases = q.query.Phrases.In(text[span.Start:span.End])
			}
		}
	})
	holders := map[uint64]int{}
	for _, s := range sites {
		for _, phrase := range s.phrases {
			holders[phrase]++
		}
	}
	for _, s := range sites {
		var count float32
		for _, phrase := range s.phrases {
			count += 1 / float32(holders[phrase])
		}
		s.evidence.Passages[s.at].Signals[rank.Quoted] = count / (count + 3)
	}
	return cmp.Or(failures...)
}

// warm works out which of a file's passages and definitions are plainly relevant.
func (c *candidate) warm(bestMatch float32) {
	for i := range c.passages {
		id := c.words.Passages[i].Def
		match, def := min(ratio(c.passages[i].match.all, bestMatch), 1), &c.defs[id]
		c.passages[i].heat = max(match*match*match, def.named*0.7, def.titled)
		if id != lang.FileDef {
			def.heat = max(def.heat, c.passages[i].heat)
		}
	}
}

func logOf[N int | uint8](n N) float32 {
	if logs := smallLogs(); int(n) < len(logs) {
		return logs[n]
	}
	return float32(math.Log1p(float64(n)))
}

var smallLogs = sync.OnceValue(func() []float32 {
	logs := make([]float32, 256)
	for n := range logs {
		logs[n] = float32(math.Log1p(float64(n)))
	}
	return logs
})

func flag(holds bool) float32 {
	if holds {
		return 1
	}
	return 0
}
