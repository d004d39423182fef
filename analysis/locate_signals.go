package analysis

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/link"
	"github.com/ctx-lsp/ctx-lsp/analysis/internal/postings"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/rank"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

// cold is the heat below which a link says nothing.
const cold = 0.1

// followLinks passes heat between candidates, along their calls and references.
func (q *search) followLinks() {
	places, bestPromise := q.places(), float32(0)
	for _, c := range q.sources() {
		bestPromise = max(bestPromise, c.promise)
	}
	isUsed := make([]bool, len(q.files))
	for _, c := range q.candidates {
		clear(isUsed)
		used := 0
		lead := min(ratio(c.promise, bestPromise), 1) // a use in a likely file says more
		for _, e := range q.linksOf(c.index).Edges {
			if e.Kind == link.Unresolved || e.Kind == link.MemberOf {
				continue
			}
			to := places[e.To]
			if !isUsed[to.file] {
				isUsed[to.file], used = true, used+1
			}
			target := q.byIndex[to.file]
			if target == nil || e.Kind == link.Import || target == c && to.def == e.From {
				continue
			}
			def := &target.defs[to.def]
			if max(def.heat, def.named, c.defs[e.From].heat) < cold {
				continue
			}
			at := c.words.At(c.facts.Line(e.At))
			heat, signals := c.passages[at].heat, &c.evidence.Passages[at].Signals
			if c.test {
				raise(&target.evidence.Signals[rank.UsedByTests], heat)
			} else {
				def.usedByMatch = max(def.usedByMatch, heat)
				raise(&target.evidence.Signals[rank.UsedByMatches], heat*flag(target != c)*lead*lead*lead)
			}
			raise(&signals[rank.UsesMatch], max(def.heat, def.named))
			raise(&c.evidence.Signals[rank.UsesMatches], max(def.heat, def.named)*flag(target != c))
		}
		c.evidence.Signals[rank.FileUses] = logOf(used)
	}
}

func raise(signal *float32, to float32) { *signal = max(*signal, to) }

func (q *search) describePassages(c *candidate) {
	var best passageScores
	var bestDef defScores
	order := make([]int, len(c.passages))
	for i := range c.passages {
		order[i] = i
		best.local.raise(c.passages[i].local)
	}
	for i := range c.defs {
		bestDef.match.raise(c.defs[i].match)
		bestDef.name.raise(c.defs[i].name)
		if def := &c.defs[i]; def.name.all > 0 {
			def.cover.all, def.cover.title = q.cover(c.name(lang.DefID(i)))
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(c.passages[b].local.all, c.passages[a].local.all) })
	place := 0
	for n, i := range order {
		p, scores, evidence := &c.words.Passages[i], &c.passages[i], &c.evidence.Passages[i]
		def, defScores := &c.facts.Defs[p.Def], &c.defs[p.Def]
		if n > 0 && scores.local.all < c.passages[order[n-1]].local.all {
			place = n
		}
		evidence.First, evidence.Last = int(p.First), int(p.Last)
		s := &evidence.Signals
		s[rank.LocalMatch] = ratio(scores.local.all, best.local.all)
		s[rank.TitleMatch] = ratio(scores.local.title, best.local.title)
		s[rank.CodeMatch] = ratio(scores.local.code, best.local.code)
		s[rank.Rank] = logOf(place)
		s[rank.NextMatch] = ratio(max(c.localMatch(i-1), c.localMatch(i+1)), best.local.all)
		s[rank.Strength] = scores.local.all / q.magnitude
		s[rank.DefMatch], s[rank.DefHeat] = s[rank.LocalMatch], defScores.heat
		if defScores.match.all > 0 {
			s[rank.DefMatch] = ratio(defScores.match.all, bestDef.match.all)
		}
		// What is said of a type's name says little of the code between its methods.
		if !def.Kind.IsType() || p.Role == postings.Head {
			s[rank.NameMatch] = ratio(defScores.name.all, bestDef.name.all)
			s[rank.NameCover], s[rank.NameTitleCover] = defScores.cover.all, defScores.cover.title
			raise(&s[rank.Named], defScores.named)
			raise(&s[rank.Titled], defScores.titled)
			s[rank.NamedByWord], s[rank.DefHoldsLine] = defScores.byWord, defScores.holdsLine
		}
		s[rank.OwnerNamed] = max(c.defs[def.Parent].named, c.defs[def.Parent].byWord, c.defs[def.Parent].asOwner)
		if def.Owner != 0 {
			s[rank.OwnerNamed] = flag(len(q.names[terms.Key(c.ownerName(def))]) > 0) / 2
		}
		s[rank.UsedByMatch] = defScores.usedByMatch
		s[rank.IsLast] = flag(i == len(c.passages)-1)
		c.describeShape(p, s)
		rank.Multiply(s)
	}
}

func (c *candidate) localMatch(passage int) float32 {
	if passage < 0 || passage >= len(c.passages) {
		return 0
	}
	return c.passages[passage].local.all
}

// describeShape fills in the signals that do not depend on the task.
func (c *candidate) describeShape(p *postings.Passage, s *[rank.PassageSignals]float32) {
	def := &c.facts.Defs[p.Def]
	s[rank.CodeLines], s[rank.CommentLines], s[rank.Branches] = logOf(p.Code), logOf(p.Comments), logOf(p.Branches)
	if def.Kind.IsCallable() {
		s[rank.DefLines] = logOf(c.lastLine(def.Span) - c.facts.Line(def.NameAt))
	}
	s[rank.IsHead], s[rank.IsDoc], s[rank.IsImports] = flag(p.Role == postings.Head), flag(p.Role == postings.Doc), flag(p.Role == postings.Imports)
	s[rank.IsTopLevel] = flag(p.Def == lang.FileDef && p.Role == postings.Body)
	s[rank.IsType], s[rank.IsData], s[rank.IsConstructor] = flag(def.Kind.IsType()), flag(def.Kind.IsData()), flag(def.Kind == lang.Constructor)
	s[rank.IsPublic] = flag(p.Def != lang.FileDef && def.Is(lang.Public))
}

// cover returns how much of a name the task holds, and how much its title does, from 0 to 1.
func (q *search) cover(name string) (inTask, inTitle float32) {
	var parts float32
	for word := range terms.Words(name) {
		for _, part := range terms.Parts(word) {
			if len(part) < 2 || terms.IsStopWord(part) {
				continue
			}
			parts++
			if t := q.byText[terms.Stem(part)]; t != nil {
				inTask, inTitle = inTask+min(t.All, 1), inTitle+t.Title
			}
		}
	}
	return inTask / max(parts, 1), inTitle / max(parts, 1)
}

// matchPath scores the task against a part of a path.
func (q *search) matchPath(text string) (match reading) {
	found := terms.Of(text)
	slices.Sort(found)
	for _, text := range slices.Compact(found) {
		if t := q.byText[text]; t != nil {
			match.add(t, t.fileRarity)
		}
	}
	return match
}

// describeFile fills in a file's signals. [search.compareFiles] turns its matches into shares.
func (q *search) describeFile(c *candidate) {
	s := &c.evidence.Signals
	s[rank.FileMatch], s[rank.FileTitleMatch], s[rank.FileCodeMatch], s[rank.NamesMatch] = c.match.all, c.match.title, c.match.code, c.names.all
	for _, h := range c.hits {
		s[rank.RareWords] += h.All * h.fileRarity * h.fileRarity / 5 / q.magnitude
	}
	var code, comments, branches int
	for i, scores := range c.passages {
		p := &c.words.Passages[i]
		code, comments, branches = code+int(p.Code), comments+int(p.Comments), branches+int(p.Branches)
		raise(&s[rank.SecondPassage], min(scores.match.all, s[rank.BestPassage]))
		raise(&s[rank.BestPassage], scores.match.all)
		raise(&s[rank.BestLogic], scores.match.all*flag(p.Branches > 0 && p.Code > p.Comments))
		raise(&s[rank.BestPassageTitle], scores.match.title)
		signals := &c.evidence.Passages[i].Signals
		raise(&s[rank.FileQuoted], signals[rank.Quoted])
		raise(&s[rank.BestNameInTitle], signals[rank.NameTitleCover]*signals[rank.NameMatch])
	}
	for _, def := range c.defs {
		raise(&s[rank.BestName], def.name.all)
		raise(&s[rank.DefinesNamed], max(def.named, def.asOwner))
		raise(&s[rank.DefinesTitled], def.titled)
		raise(&s[rank.DefinesWord], def.byWord)
	}
	subject, folder := c.subject, q.matchPath(c.folder)
	s[rank.BaseMatch], s[rank.FolderMatch], s[rank.FolderTitleMatch] = q.matchPath(subject).all, folder.all, folder.title
	s[rank.BaseCover], s[rank.BaseTitleCover] = q.cover(subject)
	s[rank.BaseSpelled] = q.spelled[terms.Key(subject)]
	for _, p := range c.places {
		raise(&s[rank.PathNamed], p.strength)
		raise(&s[rank.InTrace], p.strength*nearness(p.depth)*flag(p.line > 0))
	}
	s[rank.FileSize], s[rank.FileBranches] = logOf(code), logOf(branches)
	s[rank.FileComments] = ratio(float32(comments), float32(code+comments))
	s[rank.Peripheral] = flag(isPeripheral(c.Path))
	s[rank.FileDepth] = logOf(strings.Count(c.Path, "/"))
	s[rank.OnlyDeclares] = flag(isDeclarations(c.Path) && !q.titleHasAny("type", "typescript", "ts", "declar", "interfac", "stub"))
}

// compareFiles fills in the signals that set a file against the other candidates.
func (q *search) compareFiles() {
	sources := q.sources()
	for _, signal := range []int{
		rank.FileMatch, rank.FileTitleMatch, rank.FileCodeMatch, rank.BestPassage, rank.BestPassageTitle, rank.SecondPassage,
		rank.BestLogic, rank.NamesMatch, rank.BestName, rank.BaseMatch, rank.FolderMatch, rank.FolderTitleMatch,
	} {
		var best float32
		for _, c := range sources {
			best = max(best, c.evidence.Signals[signal])
		}
		for _, c := range q.candidates {
			c.evidence.Signals[signal] = min(ratio(c.evidence.Signals[signal], best), 1)
		}
	}
	var bestSource, bestTest reading
	for _, c := range q.candidates {
		switch c.class {
		case sourceFile:
			bestSource.raise(c.match)
		case testFile:
			bestTest.raise(c.match)
		}
	}
	for _, c := range q.candidates {
		s, better := &c.evidence.Signals, 0
		for _, other := range q.candidates {
			switch {
			case other == c:
			case other.class == testFile && strings.EqualFold(other.subject, c.subject):
				raise(&s[rank.TwinTest], ratio(other.match.all, max(bestTest.all, bestSource.all)))
			case other.class == sourceFile:
				if other.match.all > c.match.all {
					better++
				}
				if other.folder == c.folder {
					raise(&s[rank.FolderPeers], other.evidence.Signals[rank.FileMatch])
				}
			}
		}
		s[rank.FileRank] = logOf(better)
		c.evidence.Prior = q.prior(c, bestSource)
	}
}
