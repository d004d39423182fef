package meter

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"
)

// priceTable has a line for each model, tier and prompt size; see internal/pricegen.
//
//go:embed prices.tsv
var priceTable string

// TierLocal marks a request to a model that runs on the user's own hardware and costs nothing.
const TierLocal = "local"

// Price is what a million tokens of each kind cost. A rate left at zero is free.
type Price struct {
	Input, Output              Money
	CacheRead                  Money
	CacheWrite, CacheWriteHour Money
}

// MaxRate is the most that a million tokens may cost.
const MaxRate = 5000 * Dollar

// PricesDate returns the day on which the built-in prices were published, as YYYY-MM-DD.
func PricesDate() string {
	_, rest, _ := strings.Cut(priceTable, "# date: ")
	date, _, _ := strings.Cut(rest, "\n")
	return date
}

func (p Price) cost(u Usage) Money {
	return charge(u.Input, p.Input) + charge(u.Output, p.Output) + charge(u.CacheRead, p.CacheRead) +
		charge(u.CacheWrite, p.CacheWrite) + charge(u.CacheWriteHour, p.CacheWriteHour)
}

// charge multiplies in two steps so as not to overflow.
func charge(tokens int64, perMillion Money) Money {
	const million = 1_000_000
	return Money(tokens/million)*perMillion + (Money(tokens%million)*perMillion+million/2)/million
}

// band prices the whole of a request whose prompt is larger than above.
type band struct {
	above int64
	price Price
}

// tariff is all that is known of one model's prices at one tier.
type tariff struct {
	listed   []band // by rising size
	override *Price
}

func (t *tariff) listCost(u Usage, prompt int64) (cost Money, ok bool) {
	if len(t.listed) == 0 {
		return 0, false
	}
	i := len(t.listed) - 1
	for i > 0 && prompt <= t.listed[i].above {
		i--
	}
	return t.listed[i].price.cost(u), true
}

type tariffKey struct{ model, tier string }

type priceList struct {
	overrides map[string]Price
	mu        sync.Mutex // guards tariffs
	tariffs   map[tariffKey]*tariff
}

// maxTariffs bounds a cache whose keys come from clients.
const maxTariffs = 4096

func newPriceList(overrides map[string]Price) *priceList {
	list := &priceList{overrides: map[string]Price{}, tariffs: map[tariffKey]*tariff{}}
	for model, price := range overrides {
		list.overrides[strings.ToLower(model)] = price
	}
	return list
}

func (l *priceList) listCost(model, tier string, u Usage, prompt int64) (Money, bool) {
	return l.tariff(model, tier).listCost(u, prompt)
}

// cost prices a request as the user would be charged for it now.
func (l *priceList) cost(model, tier string, u Usage) (Money, bool) {
	t := l.tariff(model, tier)
	if t.override != nil {
		return t.override.cost(u), true
	}
	return t.listCost(u, u.Prompt())
}

// repricer returns a function, for one goroutine, that brings stored costs up to
// date. The ledger keeps the list price of the day; the user's prices, and those
// of models that have been listed since, are applied on reading. For sums of
// many requests, the size of the prompt says nothing about its band.
func (l *priceList) repricer(sums bool) func(*Record) {
	var key tariffKey
	var t *tariff
	return func(r *Record) {
		if (r.Priced && len(l.overrides) == 0) || (r.Basis == Unknown && !sums) {
			return
		}
		if t == nil || key.model != r.Model || key.tier != r.Tier {
			key, t = tariffKey{r.Model, r.Tier}, l.tariff(r.Model, r.Tier)
		}
		switch {
		case t.override != nil:
			r.Cost, r.Priced = t.override.cost(r.Usage), true
		case !r.Priced && sums:
			r.Cost, r.Priced = t.listCost(r.Usage, 0)
		case !r.Priced:
			r.Cost, r.Priced = t.listCost(r.Usage, r.Usage.Prompt())
		}
	}
}

func (l *priceList) tariff(model, tier string) *tariff {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := tariffKey{model, tier}
	if t, ok := l.tariffs[key]; ok {
		return t
	}
	t := &tariff{}
	if tier == TierLocal || isLocalModel(model) {
		t.listed = []band{{}}
	}
	for _, name := range spellings(model) {
		if price, ok := l.overrides[name]; ok && t.override == nil && tier != TierLocal {
			t.override = &price
		}
		if t.listed == nil {
			t.listed = listedBands(name, tier)
		}
	}
	if len(l.tariffs) >= maxTariffs {
		clear(l.tariffs)
	}
	l.tariffs[key] = t
	return t
}

func isLocalModel(model string) bool {
	provider, _, found := strings.Cut(model, "/")
	return found && IsLocalProvider(provider)
}

// IsLocalProvider reports whether an agent's name for a provider is that of a program that serves models locally.
func IsLocalProvider(provider string) bool {
	switch strings.ToLower(provider) {
	case "local", "oss", "ollama", "ollama_chat", "lmstudio", "lm_studio", "llama.cpp", "llamacpp":
		return true
	}
	return false
}

// spellings lists the names under which a model may be priced, the most exact first.
// It never guesses from a model's family: a new version may cost anything.
func spellings(model string) []string {
	name := strings.ToLower(model)
	names := []string{name}
	try := func(next string) {
		if next != name {
			name, names = next, append(names, next)
		}
	}
	try(strings.TrimSuffix(name, "[1m]"))
	try(name[strings.LastIndexByte(name, '/')+1:])
	try(strings.Replace(name, "@", "-", 1))
	if strings.HasPrefix(name, "claude-") {
		try(strings.ReplaceAll(name, ".", "-"))
	}
	for _, shape := range []string{"-00000000", "-0000-00-00"} {
		if cut := len(name) - len(shape); cut > 0 && strings.Map(zeroDigit, name[cut:]) == shape {
			try(name[:cut])
		}
	}
	return names
}

func zeroDigit(r rune) rune {
	if '0' <= r && r <= '9' {
		return '0'
	}
	return r
}

// listedBands searches the table's text, which spares every command parsing it.
func listedBands(model, tier string) []band {
	fill(&tier, "standard")
	prefix := model + "\t" + tier + "\t"
	at := strings.Index(priceTable, "\n"+prefix)
	if at < 0 || strings.Count(prefix, "\t") != 2 || prefix[0] == '#' { // A name must not reach into other fields, or the heading.
		return nil
	}
	var bands []band
	for line := range strings.Lines(priceTable[at+1:]) {
		rest, ok := strings.CutPrefix(line, prefix)
		if !ok {
			break
		}
		var n [6]float64
		for i, field := range strings.Fields(rest) {
			n[i], _ = strconv.ParseFloat(field, 64) // A test reads every line.
		}
		price := Price{Input: Dollars(n[1]), Output: Dollars(n[2]), CacheRead: Dollars(n[3]), CacheWrite: Dollars(n[4]), CacheWriteHour: Dollars(n[5])}
		bands = append(bands, band{above: int64(n[0]), price: price})
	}
	return bands
}
