package meter

import "time"

// Totals add up a set of requests.
type Totals struct {
	// Requests leaves out the errors that an agent logged with no usage; Failed includes them.
	Requests, Failed int64
	Usage            Usage
	// Cost covers the Priced requests. Unpriced ones have tokens but no price.
	Cost             Money
	Priced, Unpriced int64
	// Estimated and Unmeasured count requests whose usage was estimated, or is unknown.
	Estimated, Unmeasured int64
	// FailedTokens leave out cache reads, as budgets do.
	FailedTokens int64
	FailedCost   Money
	// Reasoning and Split sum the figures that are known. A sum is measured only if every request's figure is.
	Reasoning Figure
	Split     Split

	latency time.Duration
	timed   int64
	counted int64 // requests whose usage is known
}

// IsPriced reports whether Cost means anything: something was priced, or nothing was used.
func (t *Totals) IsPriced() bool { return t.Priced > 0 || t.Unpriced+t.Unmeasured == 0 }

// MeanLatency is over the requests whose latency is known, and zero if there are none.
func (t *Totals) MeanLatency() time.Duration { return t.latency / time.Duration(max(t.timed, 1)) }

// MeanPrompt is the mean size of the input of the requests whose usage is known.
func (t *Totals) MeanPrompt() int64 { return t.Usage.Prompt() / max(t.counted, 1) }

// Share returns a part's share of the input whose split is known.
func (t *Totals) Share(part Part) float64 {
	var whole int64
	for _, figure := range t.Split {
		whole += figure.Tokens
	}
	return ratio(t.Split[part].Tokens, whole)
}

// largestPart returns the part that most of the input went to, if any split is known.
func (t *Totals) largestPart() (largest Part, known bool) {
	for part, figure := range t.Split {
		if figure.Tokens > t.Split[largest].Tokens {
			largest = Part(part)
		}
	}
	return largest, t.Split[largest].Tokens > 0
}

func ratio[T ~int64](part, whole T) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// add counts a record that stands for count requests.
func (t *Totals) add(r *Record, count int64) {
	if r.Failed {
		t.Failed += count
		t.FailedTokens += r.Usage.Budgeted()
		t.FailedCost += r.Cost
		if r.Basis == Unknown && r.Source != Direct {
			return
		}
	}
	t.Requests += count
	if r.Latency > 0 {
		t.latency += r.Latency
		t.timed += count
	}
	switch r.Basis {
	case Unknown:
		t.Unmeasured += count
		return
	case Estimated:
		t.Estimated += count
	}
	t.Usage.add(r.Usage, 1)
	t.Cost += r.Cost
	if r.Priced {
		t.Priced += count
	} else {
		t.Unpriced += count
	}
	first := t.counted == 0
	t.counted += count
	t.Reasoning.add(r.Reasoning, first)
	for part := range t.Split {
		t.Split[part].add(r.Split[part], first)
	}
}

func (t *Totals) addTotals(other *Totals) {
	t.Requests += other.Requests
	t.Failed += other.Failed
	t.Usage.add(other.Usage, 1)
	t.Cost += other.Cost
	t.Priced += other.Priced
	t.Unpriced += other.Unpriced
	t.Estimated += other.Estimated
	t.Unmeasured += other.Unmeasured
	t.FailedTokens += other.FailedTokens
	t.FailedCost += other.FailedCost
	t.latency += other.latency
	t.timed += other.timed
	if other.counted > 0 {
		t.Reasoning.add(other.Reasoning, t.counted == 0)
		for part := range t.Split {
			t.Split[part].add(other.Split[part], t.counted == 0)
		}
	}
	t.counted += other.counted
}

func (f *Figure) add(other Figure, first bool) {
	f.Tokens += other.Tokens
	if first {
		f.Basis = other.Basis
	} else if f.Basis != other.Basis {
		f.Basis = Estimated
	}
}
