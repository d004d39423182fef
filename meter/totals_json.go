package meter

import (
	"encoding/json"
	"strconv"
)

// MarshalJSON writes the totals as one flat object, in which an unknown amount is null.
func (t Totals) MarshalJSON() ([]byte, error) { return t.closeObject([]byte{'{'}), nil }

// MarshalJSON writes a field for each of the row's dimensions, and then its totals.
func (r Row) MarshalJSON() ([]byte, error) {
	out := append(make([]byte, 0, 640), '{')
	for i, name := range r.by {
		for j, text := range [...]string{name, r.Group[i]} {
			quoted, err := json.Marshal(text)
			if err != nil {
				return nil, err
			}
			out = append(append(out, quoted...), ":,"[j])
		}
	}
	return r.closeObject(out), nil
}

func (t *Totals) closeObject(out []byte) []byte {
	field := func(name, value string, known bool) {
		if !known {
			value = "null"
		}
		out = append(append(append(append(append(out, '"'), name...), `":`...), value...), ',')
	}
	count := func(name string, n int64) { field(name, strconv.FormatInt(n, 10), true) }
	figure := func(name string, f Figure) {
		field(name, `{"tokens":`+strconv.FormatInt(f.Tokens, 10)+`,"basis":"`+f.Basis.String()+`"}`, f.Basis != Unknown)
	}
	count("requests", t.Requests)
	count("input", t.Usage.Input)
	count("cache_read", t.Usage.CacheRead)
	count("cache_write", t.Usage.CacheWrite+t.Usage.CacheWriteHour)
	count("output", t.Usage.Output)
	field("cost_usd", t.Cost.Decimal(), t.IsPriced())
	count("unpriced", t.Unpriced)
	count("estimated", t.Estimated)
	count("unmeasured", t.Unmeasured)
	count("failed", t.Failed)
	count("failed_tokens", t.FailedTokens)
	field("failed_cost_usd", t.FailedCost.Decimal(), t.IsPriced())
	field("mean_latency_ms", strconv.FormatInt(t.MeanLatency().Milliseconds(), 10), t.timed > 0)
	figure("reasoning", t.Reasoning)
	out = append(out, `"split":{`...)
	for part, f := range t.Split {
		figure(Part(part).String(), f)
	}
	return append(out[:len(out)-1], "}}"...)
}
