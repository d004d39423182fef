package engine

import (
	"testing"
	"time"
)

func FuzzParsePeriod(f *testing.F) {
	for _, text := range []string{"today", "24h", "7d", "65535w", "2026-6", "2026/06/01", "2026-06-01T10:00:00+08:00", "0000-01-01"} {
		f.Add(text, "America/Santiago")
	}
	f.Fuzz(func(t *testing.T, text, zoneName string) {
		zone, err := parseZone(zoneName)
		if err != nil {
			return
		}
		from, to, err := parsePeriod(text, time.Unix(1780000000, 0).In(zone))
		if length := to.Sub(from); err == nil && (length < 0 || length > 33*24*time.Hour) {
			t.Errorf("%q runs from %v to %v", text, from, to)
		}
	})
}
