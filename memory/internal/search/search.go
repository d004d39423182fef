package search

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Query is a question to the index.
type Query struct {
	Text string
	// Names are symbols and paths to look for besides those in Text.
	Names []string
	Mask  uint8
	Limit int
	Now   time.Time
	// Alone judges each memory by its own words, without those said around it.
	Alone bool
}

// Hit is a memory that matches, and how well.
type Hit struct {
	ID string
	// Meaning and Structure rank the hits of one query, by words and by code names.
	Meaning, Structure float64
	// Fit says how surely the memory is about the query, on a scale that holds
	// for all queries: 1 is one telling word that is all the query asks.
	Fit float64
	// NamesCode says that both spell out the same symbol or file, and few other memories do.
	NamesCode bool
}

// BM25's constants. Memories are short, and a longer one is seldom just wordier.
const (
	saturation   = 0.8
	lengthEffect = 0.25
)

// What the words around a memory in its session add, where it lacks them itself.
const (
	fromQuestion = 0.7 // from a question just before it
	fromPrevious = 0.4
	fromNext     = 0.3
	fromNearby   = 0.35 // two places away
	fromSession  = 0.2
	// agreement is added even where it has them: the talk around it is on the subject too.
	agreement = 0.3
	// questionShare is what is left to a memory that asks something, as it is less likely to hold the fact.
	questionShare = 0.8
)

// What it is worth that a query names a memory's author or date, or asks when and the memory says.
const (
	authorBoost = 0.7
	dateBoost   = 1
	dateScore   = 2
	whenBoost   = 0.4
)

// tally holds one query's sums for every entry.
type tally struct {
	index     *Index
	mask      uint8
	meaning   []float32
	structure []float32
	evidence  []float32
	covered   []float32
	asked     float64 // the salience of the whole query
	named     map[int]bool
	// For the unit in hand: how well each entry satisfies it, and the entries that do at all.
	match, strength []float32
	matched         []int
	runs            []int32 // the first entry of each entry's stretch of a session
}

// Search returns the best hits by meaning, followed by any other best ones by structure.
func (x *Index) Search(query Query) []Hit {
	if x.live == 0 {
		return nil
	}
	size := x.size()
	sums := make([]float32, 6*size)
	next := func() (part []float32) {
		part, sums = sums[:size], sums[size:]
		return part
	}
	t := tally{
		index: x, mask: query.Mask, named: map[int]bool{},
		meaning: next(), structure: next(), evidence: next(), covered: next(), match: next(), strength: next(),
	}
	t.matched = make([]int, 0, size) // Growing it would touch more memory than the part of this that is used.
	if !query.Alone {
		t.runs = x.sessionRuns()
	}
	units, authors := x.parse(query.Text)
	for _, u := range units {
		t.asked += u.salience
		t.addWords(u)
	}
	for _, u := range x.entityUnits(query.Text, query.Names) {
		t.addEntity(u)
	}
	t.weigh(query, authors)
	numbers := top(t.meaning, query.Limit)
	for _, number := range top(t.structure, query.Limit) {
		if !slices.Contains(numbers, number) {
			numbers = append(numbers, number)
		}
	}
	hits := make([]Hit, len(numbers))
	for i, number := range numbers {
		hits[i] = Hit{
			ID: string(x.id(number)), Meaning: float64(t.meaning[number]), Structure: float64(t.structure[number]),
			Fit: t.fit(number), NamesCode: t.named[number],
		}
	}
	return hits
}

// fit discounts the evidence by how much of both texts it leaves unexplained,
// and by the length of the query, which matches something by chance if it is long enough.
func (t *tally) fit(number int) float64 {
	entry := t.index.entry(number)
	share := min(1, float64(t.covered[number])/max(min(t.asked, max(entry.mass(), 1)), lightSalience))
	if t.structure[number] > 0 {
		share = max(share, 0.6)
	}
	return float64(t.evidence[number]*entry.standing()) * share / (1 + 0.1*max(0, t.asked-4))
}

// gather fills match, strength and matched for a unit, and returns its rarity.
func (t *tally) gather(u unit) (rarity float64) {
	for _, number := range t.matched {
		t.match[number], t.strength[number] = 0, 0
	}
	t.matched = t.matched[:0]
	x := t.index
	k, perWord := float32(saturation), float32(lengthEffect*float64(x.live)/float64(max(x.totalLength, 1)))
	for term, match := range u.terms {
		for number, count := range x.matches(term) {
			entry := x.entry(number)
			if entry.class()&t.mask == 0 {
				continue
			}
			if t.match[number] == 0 {
				t.matched = append(t.matched, number)
			}
			frequency := float32(count) * (k + 1) / (float32(count) + k*(1-lengthEffect+perWord*float32(entry.length())))
			t.match[number] = max(t.match[number], float32(match))
			t.strength[number] = max(t.strength[number], float32(match)*frequency)
		}
	}
	t.sortMatched()
	holders := 0.0
	for _, number := range t.matched {
		holders += float64(t.match[number] * t.match[number])
	}
	return x.rarity(max(holders, 1))
}

// sortMatched reads the order off match where that is quicker than sorting.
func (t *tally) sortMatched() {
	if len(t.matched) < len(t.match)/32 {
		slices.Sort(t.matched)
		return
	}
	t.matched = t.matched[:0]
	for number, match := range t.match {
		if match > 0 {
			t.matched = append(t.matched, number)
		}
	}
}

// rarity is an inverse document frequency that stays sane in a store of three memories.
func (x *Index) rarity(holders float64) float64 {
	const unseen = 20
	return math.Log(1 + (float64(x.live+unseen)-holders)/(holders+0.5))
}

func (t *tally) addWords(u unit) {
	rarity := t.gather(u)
	weight := float32(rarity * u.weight * math.Pow(u.salience, 0.3))
	proof := float32(u.salience * rarity / t.index.rarity(1))
	for _, number := range t.matched {
		t.meaning[number] += weight * t.strength[number]
		t.evidence[number] += proof * t.match[number]
		t.covered[number] += float32(u.salience) * t.match[number]
	}
	if t.runs != nil {
		t.spread(weight)
	}
}

func (t *tally) addEntity(u unit) {
	rarity := t.gather(u)
	for _, number := range t.matched {
		t.structure[number] += float32(rarity) * t.match[number]
		if t.match[number] > spelledApartMatch && rarity > t.index.rarity(1)/2 {
			t.named[number] = true
		}
		t.evidence[number] += float32(u.salience*rarity/t.index.rarity(1)) * t.match[number]
	}
}

// sessionRuns returns nil if no two neighbours share a session.
func (x *Index) sessionRuns() []int32 {
	const pause = 60 * 60
	var runs []int32
	for i := 1; i < x.size(); i++ {
		previous, this := x.entry(i-1), x.entry(i)
		if this.session() == 0 || this.session() != previous.session() || max(this.time()-previous.time(), previous.time()-this.time()) > pause {
			continue
		}
		if runs == nil {
			runs = make([]int32, x.size())
			for number := range runs {
				runs[number] = int32(number)
			}
		}
		runs[i] = runs[i-1]
	}
	return runs
}

// spread credits the unit in hand to the neighbours of its matches: an answer
// seldom repeats the words of its question.
func (t *tally) spread(weight float32) {
	x := t.index
	for i := 0; i < len(t.matched); {
		start, best := int(t.runs[t.matched[i]]), float32(0)
		for ; i < len(t.matched) && int(t.runs[t.matched[i]]) == start; i++ {
			best = max(best, t.strength[t.matched[i]])
		}
		at := func(number int) float32 {
			if number < start || number >= len(t.runs) || int(t.runs[number]) != start {
				return 0
			}
			return t.strength[number]
		}
		for number := start; number < len(t.runs) && int(t.runs[number]) == start; number++ {
			previous := float32(fromPrevious)
			if number > start && x.entry(number-1).asks() {
				previous = float32(fromQuestion)
			}
			around := max(previous*at(number-1), fromNext*at(number+1), fromNearby*max(at(number-2), at(number+2)))
			own := t.strength[number]
			if x.entry(number).class()&t.mask != 0 {
				held := max(own, around+fromSession*(best-around))
				t.meaning[number] += weight * (held - own + agreement*around)
			}
		}
	}
}

// weigh applies what a query says of authors and dates, and each memory's standing.
func (t *tally) weigh(query Query, authors []string) {
	x := t.index
	named := periods(query.Text, query.Now, x.years)
	for number := range x.each(t.mask) {
		entry := x.entry(number)
		closeness := 0.0
		for _, period := range named {
			closeness = max(closeness, period.closeness(entry.time()))
		}
		if closeness > 0 {
			t.meaning[number] = (t.meaning[number] + float32(dateScore*closeness)) * float32(1+dateBoost*closeness)
		}
		if entry.asks() && t.runs != nil {
			t.meaning[number] *= questionShare
		}
		t.meaning[number] *= entry.standing()
		if t.structure[number] > 0 { // Most of it is never written, and so takes no memory.
			t.structure[number] *= entry.standing()
		}
	}
	for _, author := range authors {
		for number := range x.matches(author) {
			t.meaning[number] *= float32(1 + authorBoost)
		}
	}
	if asksWhen(query.Text) {
		for number := range x.matches(timeTerm) {
			t.meaning[number] *= float32(1 + whenBoost)
		}
	}
}

// years returns the years that the memories span, up to the last twenty.
func (x *Index) years() []int {
	first, last := int64(math.MaxInt64), int64(math.MinInt64)
	for number := range x.each(AnyClass) {
		first, last = min(first, x.entry(number).time()), max(last, x.entry(number).time())
	}
	var years []int
	for year := time.Unix(last, 0).Year(); year >= time.Unix(first, 0).Year() && len(years) < 20; year-- {
		years = append(years, year)
	}
	return years
}

// top returns the places of the highest scores above zero, the later place first among equals.
func top(scores []float32, limit int) []int {
	var best []int
	floor := float32(0)
	trim := func() {
		slices.SortFunc(best, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), b-a) })
		if len(best) >= limit {
			best, floor = best[:limit], scores[best[limit-1]]
		}
	}
	for number, score := range slices.Backward(scores) {
		if score > floor {
			if best = append(best, number); len(best) >= 2*limit {
				trim()
			}
		}
	}
	trim()
	return best
}
