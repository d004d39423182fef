package engine

import (
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files.

	"github.com/ctx-lsp/ctx-lsp/meter"
)

func parseZone(name string) (*time.Location, error) {
	if name == "" || strings.EqualFold(name, "local") {
		return time.Local, nil
	}
	if strings.EqualFold(name, "utc") {
		return time.UTC, nil
	}
	if t, err := time.Parse("-07:00", name); err == nil {
		if _, offset := t.Zone(); offset%(15*60) == 0 {
			return time.FixedZone(name, offset), nil
		}
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, Invalidf("%.60q is not a time zone; write one like Europe/Berlin, UTC or +08:00", name)
	}
	return zone, nil
}

// parsePeriod returns the start and end of what text names, in now's zone.
func parsePeriod(text string, now time.Time) (from, to time.Time, err error) {
	dayOf := func(t time.Time, days int) (time.Time, time.Time, error) {
		return meter.DayStart(t, days), meter.DayStart(t, days+1), nil
	}
	noon := func(t time.Time) time.Time {
		return time.Date(t.Year(), t.Month(), t.Day(), 12, 0, 0, 0, now.Location())
	}
	text = strings.TrimSpace(text)
	if text == "" {
		return from, to, nil
	}
	if back := slices.Index([]string{"today", "yesterday"}, strings.ToLower(text)); back >= 0 {
		return dayOf(now, -back)
	}
	if count, err := strconv.ParseUint(text[:len(text)-1], 10, 16); err == nil && count > 0 {
		switch text[len(text)-1] {
		case 'h':
			moment := now.Add(-time.Duration(count) * time.Hour)
			return moment, moment, nil
		case 'd':
			return dayOf(now, 1-int(count))
		case 'w':
			return dayOf(now, 1-7*int(count))
		}
	}
	for _, layout := range []string{"2006-1-2", "2006/1/2", "20060102"} {
		if day, err := time.Parse(layout, text); err == nil {
			return dayOf(noon(day), 0)
		}
	}
	if month, err := time.Parse("2006-1", text); err == nil {
		return meter.DayStart(noon(month), 0), meter.DayStart(noon(month.AddDate(0, 1, 0)), 0), nil
	}
	if moment, err := time.Parse(time.RFC3339, text); err == nil {
		return moment, moment, nil
	}
	return from, to, Invalidf("%.40q is not a date; write 2026-06-01, 2026-06, today, yesterday, 24h, 7d or 2w", text)
}
