package search

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/lexicon"
	"github.com/ctx-lsp/ctx-lsp/internal/terms"
)

const day = 24 * 60 * 60

// period is a span of Unix seconds that a query names.
type period struct{ start, end int64 }

// closeness is 1 within the period, and fades after it more slowly than
// before, since people speak of a thing in the days that follow.
func (p period) closeness(when int64) float64 {
	switch {
	case when < p.start:
		return max(0, 0.5-float64(p.start-when)/(4*day))
	case when >= p.end:
		return max(0, 0.7-float64(when-p.end)/(14*day))
	}
	return 1
}

// periods returns the times that text names. A date without a year means each of years.
func periods(text string, now time.Time, years func() []int) []period {
	lower := strings.ToLower(text)
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	monday := today.AddDate(0, 0, -(int(today.Weekday())+6)%7)
	first := today.AddDate(0, 0, 1-today.Day())
	for _, relative := range []struct {
		names      string
		start, end time.Time
	}{
		{"yesterday|昨天", today.AddDate(0, 0, -1), today},
		{"today|今天", today, today.AddDate(0, 0, 1)},
		{"last week |上周", monday.AddDate(0, 0, -7), monday},
		{"this week |本周|这周", monday, monday.AddDate(0, 0, 7)},
		{"last month|上个月", first.AddDate(0, -1, 0), first},
	} {
		for name := range strings.SplitSeq(relative.names, "|") {
			if strings.Contains(strings.TrimRight(lower, "?.")+" ", name) && !strings.ContainsAny(lower, "0123456789") {
				return []period{{relative.start.Unix(), relative.end.Unix()}}
			}
		}
	}
	year, month, date := findDate(slices.Collect(terms.Words(text)))
	if year == 0 && month == 0 {
		return nil
	}
	candidates := []int{year}
	if year == 0 {
		candidates = years()
	}
	var found []period
	for _, year := range candidates {
		start := time.Date(year, time.Month(max(month, 1)), max(date, 1), 0, 0, 0, 0, now.Location())
		end := start.AddDate(0, 0, 1)
		if month == 0 {
			end = start.AddDate(1, 0, 0)
		} else if date == 0 {
			end = start.AddDate(0, 1, 0)
		}
		found = append(found, period{start.Unix(), end.Unix()})
	}
	return found
}

// findDate reads "31 July, 2023", "July 31st", "2023-07-31" and "2023年7月31日". What is not given is 0.
func findDate(words []string) (year, month, date int) {
	number := func(i, low, high int) int {
		if i < 0 || i >= len(words) {
			return 0
		}
		if n, err := strconv.Atoi(strings.TrimRight(words[i], "stndrh")); err == nil && low <= n && n <= high {
			return n
		}
		return 0
	}
	for i, word := range words {
		if n := number(i, 1990, 2100); n != 0 && year == 0 {
			if year = n; month == 0 && number(i+1, 1, 12) != 0 {
				return year, number(i+1, 1, 12), number(i+2, 1, 31)
			}
		}
		if month != 0 {
			continue
		}
		if strings.HasPrefix(word, "月") {
			month, date = number(i-1, 1, 12), number(i+1, 1, 31)
		} else if named := monthNumber(word); named != 0 && (word != "may" && i > 0 || number(i+1, 1, 2100) != 0) {
			month, date = named, max(number(i-1, 1, 31), number(i+1, 1, 31))
		}
	}
	return year, month, date
}

func monthNumber(word string) int {
	for month := time.January; month <= time.December; month++ {
		if strings.EqualFold(word, month.String()) {
			return int(month)
		}
	}
	return 0
}

func asksWhen(text string) bool {
	lower := strings.ToLower(text)
	return strings.HasPrefix(lower, "when ") || strings.HasPrefix(lower, "how long ") || strings.Contains(text, "什么时候")
}

// tellsTime reports whether a word helps to answer "when".
func tellsTime(word lexicon.Word) bool {
	switch word.Term {
	case "yesterday", "today", "tomorrow", "tonight", "ago", "last", "next", "recent", "week", "weekend", "month", "year",
		"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday",
		"昨天", "今天", "明天", "周", "月", "年", "天":
		return true
	}
	return false
}
