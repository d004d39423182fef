// Package rank reads a task, and weighs the evidence that a file or a passage
// is where the work is. Package analysis gathers that evidence, and
// bench/ranker fits the weights.
package rank

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/ctx-lsp/ctx-lsp/internal/lexicon"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

// A Query is what a task says, in the forms that code is searched by.
type Query struct {
	Terms   []Term // weightiest first
	Names   []Name
	Places  []Place
	Phrases Phrases
	// OnlyTrace means that the task is a stack trace and hardly more than its message.
	OnlyTrace bool
}

// A Term is a search term, with its weight in each reading of the task.
type Term struct {
	Text string
	Word string // as the task spells it
	Part string // of Word, if the term stands for only that
	// Alike holds the terms that stand in for Word, any of which counts: its English, or its other forms.
	Alike []string
	Loose bool // they are only other forms
	// All counts the whole task, Title its first line, and Code what is written as code.
	All, Title, Code float32
}

// A Name is a word of the task that may be the name of a definition.
type Name struct {
	Text      string
	Qualifier string // the word before its dot, if any
	AsCode    bool   // quoted, called, qualified or spelled as no English word is
	Qualifies bool   // it stands before a dot, so the task means a member of it
	InTitle   bool
}

// Limits keep a pasted log from costing more than a description does.
const (
	maxTaskBytes = 32 << 10
	maxTitleSize = 200
	maxTerms     = 120
	maxPairs     = 60
	maxNames     = 150
)

// maxMessageSize is how many bytes of prose a stack trace brings along by itself.
const maxMessageSize = 160

// How much one occurrence of a word counts.
const (
	titleWeight  = 3
	proseWeight  = 1
	blockWeight  = 0.5  // in a block of code or output
	fillerWeight = 0.15 // a factor, for the words that every task has
	pairWeight   = 0.35 // a factor, for two words that may be one identifier
	partWeight   = 0.6  // a factor, for a part of an identifier
	formWeight   = 0.3  // a factor, for another form of a word
)

// Parse reads a task: a sentence, a commit message or a whole bug report.
func Parse(task string) *Query {
	if len(task) > maxTaskBytes {
		// A stack trace at the end says as much as the title.
		task = task[:maxTaskBytes/2] + "\n" + task[len(task)-maxTaskBytes/2:]
	}
	task = withoutComments(task)
	r := &reader{terms: map[string]*tally{}, names: map[[2]string]int{}, query: &Query{Places: findPlaces(task), Phrases: Phrases{hashes: map[uint64]bool{}}}}
	inBlock, inTrace, titled, prose := false, false, false, 0
	for line, next := range linesWithNext(task) {
		content := strings.TrimSpace(line)
		if strings.HasPrefix(content, "```") && strings.Count(content, "```") == 1 {
			inBlock = !inBlock
			continue
		}
		if content == "" || titled && !inBlock && isTemplate(content) {
			continue
		}
		if f, ok := readFrame(line, next); ok {
			r.read(strings.TrimPrefix(f.owner+"."+f.function+"()", "."), blockWeight)
			inTrace = true
			continue
		}
		content = withoutLinks(content)
		r.query.Phrases.add(content)
		switch {
		case inTrace && !titled && line[0] <= ' ': // a Python trace ends with its message
			r.read(content, blockWeight)
			continue
		case !titled:
			title, rest := cutTitle(content)
			r.read(title, titleWeight)
			r.read(rest, proseWeight)
		case inBlock || strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t"):
			r.read(content, blockWeight)
		default:
			r.read(content, proseWeight)
		}
		if titled = true; line[0] > ' ' {
			prose += len(content)
		}
	}
	r.query.OnlyTrace = inTrace && prose <= maxMessageSize
	return r.finish()
}

func linesWithNext(text string) iter.Seq2[string, string] {
	return func(yield func(line, next string) bool) {
		for line := range strings.Lines(text) {
			text = text[len(line):]
			if next, _, _ := strings.Cut(text, "\n"); !yield(line, next) {
				return
			}
		}
	}
}

// cutTitle ends the title of a task that is one long paragraph at a sentence or a word.
func cutTitle(line string) (title, rest string) {
	if len(line) <= maxTitleSize {
		return line, ""
	}
	for _, end := range []string{". ", "。", " "} {
		if at := strings.LastIndex(line[:maxTitleSize], end); at > 0 {
			return line[:at], line[at:]
		}
	}
	return line, ""
}

type reader struct {
	query *Query
	order []*tally
	terms map[string]*tally
	names map[[2]string]int // to an index into query.Names
}

// A tally sums a term's occurrences.
type tally struct {
	Term
	guessed bool // the task only has its two halves, or another form
}

func (r *reader) read(text string, weight float32) {
	offset, previous, quoted := 0, "", false
	for word := range terms.Words(text) {
		start := offset + strings.Index(text[offset:], word)
		gap := text[offset:start]
		offset = start + len(word)
		quoted = quoted != (strings.Count(gap, "`")%2 == 1)
		if terms.IsCJK(word) {
			r.readChinese(word, weight)
		} else if !unicode.IsDigit(rune(word[0])) || len(word) == 3 { // status codes, but no versions or issue numbers
			name := Name{Text: word, InTitle: weight == titleWeight}
			if gap == "." || gap == "#" || gap == "::" || gap == ")." {
				name.Qualifier = previous
			}
			name.AsCode = quoted || name.Qualifier != "" || strings.HasPrefix(text[offset:], "(") || len(terms.Parts(word)) > 1
			name.Qualifies = len(text) > offset+1 && text[offset] == '.' && (unicode.IsLetter(rune(text[offset+1])) || text[offset+1] == '_')
			r.readWord(name, weight)
			if gap == " " || gap == "-" {
				r.readPair(previous, word, weight)
			}
		}
		previous = word
	}
}

func (r *reader) readWord(name Name, weight float32) {
	filler := !name.AsCode && isFiller(strings.ToLower(name.Text))
	factor := float32(1)
	if filler {
		factor = fillerWeight
	}
	parts, found := terms.Parts(name.Text), terms.Append(nil, name.Text)
	for i, term := range found {
		if len(parts) == 1 || i == len(found)-1 {
			r.count(term, name.Text, weight, factor, name.AsCode).guessed = false
			continue
		}
		t := r.count(term, name.Text, weight, factor*partWeight, name.AsCode)
		if t.guessed = false; t.Word == name.Text && t.Part == "" {
			t.Part = parts[slices.IndexFunc(parts, func(part string) bool { return terms.Stem(part) == term })]
		}
	}
	if len(found) == 0 || filler || len(name.Text) < 3 {
		return
	}
	r.noteName(name)
	if name.InTitle && !name.AsCode {
		if forms := otherForms(strings.ToLower(name.Text)); forms != nil {
			t := r.count("~"+found[0], name.Text, weight, formWeight, false)
			t.Alike, t.Loose = forms, true
		}
	}
}

func (r *reader) noteName(name Name) {
	key := [2]string{name.Qualifier, name.Text}
	if i, ok := r.names[key]; ok {
		known := &r.query.Names[i]
		known.AsCode, known.Qualifies = known.AsCode || name.AsCode, known.Qualifies && name.Qualifies
	} else if len(r.names) < maxNames || name.AsCode && len(r.names) < 2*maxNames {
		r.names[key] = len(r.query.Names)
		r.query.Names = append(r.query.Names, name)
	}
}

// readPair lets "read timeout" find readTimeout.
func (r *reader) readPair(first, second string, weight float32) {
	a, b := strings.ToLower(first), strings.ToLower(second)
	if len(a) < 2 || len(b) < 2 || terms.IsStopWord(a) || terms.IsStopWord(b) || isFiller(a) && isFiller(b) {
		return
	}
	pair := terms.Key(a + b)
	r.count(pair, first+" "+second, weight, pairWeight, false)
	if singular, ok := strings.CutSuffix(pair, "s"); ok {
		r.count(singular, first+" "+second, weight, pairWeight, false)
	}
}

// readChinese searches for the words themselves, which comments may hold, and for their English.
func (r *reader) readChinese(run string, weight float32) {
	for _, term := range terms.Append(nil, run) {
		r.count(term, term, weight, 0.5, false)
	}
	for _, word := range lexicon.Split(run) {
		english, factor := EnglishFor(word), float32(0.5)
		if len(english) == 0 {
			continue
		}
		if isFiller(word.Concepts[0]) {
			factor *= fillerWeight
		}
		// The commonest word for each meaning counts twice as much as its synonyms.
		for _, alike := range [][]string{english[:min(len(word.Concepts), len(english))], english} {
			t := r.count("#"+strings.Join(alike, " "), word.Text, weight, factor, false)
			t.Alike, t.guessed = alike, false
		}
	}
}

func (r *reader) count(term, word string, weight, factor float32, asCode bool) *tally {
	t := r.terms[term]
	if t == nil {
		t = &tally{Term: Term{Text: term, Word: word}, guessed: true}
		r.terms[term], r.order = t, append(r.order, t)
	}
	t.All += weight * factor
	if weight == titleWeight {
		t.Title = max(t.Title, factor)
	}
	if asCode {
		t.Code += weight
	}
	return t
}

func (r *reader) finish() *Query {
	slices.SortStableFunc(r.order, func(a, b *tally) int { return cmp.Compare(b.All+b.Code, a.All+a.Code) })
	room := map[bool]int{false: maxTerms, true: maxPairs}
	for _, t := range r.order {
		if room[t.guessed]--; room[t.guessed] >= 0 {
			t.All, t.Code = damp(t.All), damp(t.Code)
			r.query.Terms = append(r.query.Terms, t.Term)
		}
	}
	return r.query
}

// damp makes each repetition of a word count less than the one before.
func damp(count float32) float32 { return float32(math.Log2(1 + float64(count))) }
