package meter

import "time"

// beginning and end bound the times that a ledger holds.
func beginning() time.Time { return time.Unix(0, 0) }
func end() time.Time       { return time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC) }

// DayStart returns the first moment of the day that lies a number of days after t's, in t's zone.
func DayStart(t time.Time, days int) time.Time {
	// A clock change can skip midnight or repeat it, but not noon.
	start := time.Date(t.Year(), t.Month(), t.Day()+days, 12, 0, 0, 0, t.Location())
	for day := start.Day(); ; {
		earlier := start.Add(-15 * time.Minute)
		if earlier.Day() != day {
			return start
		}
		start = earlier
	}
}

func (m *Meter) today() (from, to time.Time) {
	now := m.now().In(m.zone)
	return DayStart(now, 0), DayStart(now, 1)
}
