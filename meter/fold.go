package meter

// appendFolded adds up the records that no built-in dimension tells apart.
// In place of an ID, each sum has the number of its records.
func appendFolded(sums, records []Record) []Record {
	for i := range records {
		r := &records[i]
		at := len(sums) - 1
		for at >= 0 && !canFold(&sums[at], r) {
			at--
		}
		if at < 0 {
			sums = append(sums, *r)
			sums[len(sums)-1].ID = 1
			continue
		}
		sum := &sums[at]
		sum.ID++
		sum.Usage.add(r.Usage, 1)
		sum.Cost += r.Cost
		sum.Latency += r.Latency
		sum.Reasoning.Tokens += r.Reasoning.Tokens
		for part := range sum.Split {
			sum.Split[part].Tokens += r.Split[part].Tokens
		}
	}
	return sums
}

// canFold keeps unpriced records apart, since a price that comes later may depend on each one's size.
func canFold(a, b *Record) bool {
	if quarterOf(a.Time) != quarterOf(b.Time) || a.Task != b.Task || !a.Priced || !b.Priced {
		return false
	}
	for part := range a.Split {
		if a.Split[part].Basis != b.Split[part].Basis {
			return false
		}
	}
	return a.Labels == b.Labels && a.Failed == b.Failed && a.Retry == b.Retry && a.Basis == b.Basis &&
		a.Reasoning.Basis == b.Reasoning.Basis && (a.Latency > 0) == (b.Latency > 0)
}
