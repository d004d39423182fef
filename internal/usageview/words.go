// Package usageview words a usage report for people, and draws it as a web page.
package usageview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

// Cost gives a total's cost. A plus marks one that leaves out unpriced requests.
func Cost(t *meter.Totals) string {
	switch {
	case !t.IsPriced() && t.Unpriced == 0:
		return "unknown"
	case !t.IsPriced():
		return "unpriced"
	case t.Unpriced > 0:
		return t.Cost.String() + "+"
	}
	return t.Cost.String()
}

// Weigh returns what bars and shares of a report stand for: cost, or tokens if nothing in it cost anything.
func Weigh(total *meter.Totals) func(*meter.Totals) float64 {
	if total.Cost == 0 {
		return func(t *meter.Totals) float64 { return float64(t.Usage.Budgeted()) }
	}
	return func(t *meter.Totals) float64 { return float64(t.Cost) }
}

// Count gives a number of things, such as "1 request" or "1,204 requests".
func Count(n int64, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return Grouped(n) + " " + thing + "s"
}

// Grouped writes a count with commas between thousands.
func Grouped(n int64) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", Grouped(n/1000), n%1000)
}

// Period names the days that an overview covers.
func Period(o *meter.Overview) string {
	return o.Since.Format("2 Jan 2006") + " to " + o.Until.Add(-time.Millisecond).Format("2 Jan 2006")
}

// Finding answers one of an overview's four questions.
type Finding struct{ Topic, Answer string }

// Findings says which task costs most, which part of the input is largest, what failed, and the trend.
func Findings(o *meter.Overview) []Finding {
	return []Finding{{"Tasks", tasks(o)}, {"Input", input(&o.Total)}, {"Failed", failures(&o.Total)}, {"Trend", trend(o)}}
}

func tasks(o *meter.Overview) string {
	weigh := Weigh(&o.Total)
	var parts []string
	for i := range o.Tasks[:min(len(o.Tasks), 3)] {
		row := &o.Tasks[i]
		parts = append(parts, fmt.Sprintf("%s %s (%s)", cmp.Or(row.Group[0], "untyped"), Cost(&row.Totals), percent(weigh(&row.Totals), weigh(&o.Total))))
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}

// partsBySize lists the parts of the input that are known, the largest first.
func partsBySize(t *meter.Totals) []meter.Part {
	var parts []meter.Part
	for part, figure := range t.Split {
		if figure.Tokens > 0 {
			parts = append(parts, meter.Part(part))
		}
	}
	slices.SortStableFunc(parts, func(a, b meter.Part) int { return cmp.Compare(t.Split[b].Tokens, t.Split[a].Tokens) })
	return parts
}

func input(t *meter.Totals) string {
	parts := partsBySize(t)
	if len(parts) == 0 {
		return "its split is unknown"
	}
	var words []string
	basis := meter.Measured
	for _, part := range parts {
		words = append(words, part.String()+" "+percent(t.Share(part), 1))
		basis = min(basis, t.Split[part].Basis)
	}
	return fmt.Sprintf("%s (%v)", strings.Join(words, ", "), basis)
}

func failures(t *meter.Totals) string {
	switch {
	case t.Failed == 0:
		return "none"
	case t.FailedCost > 0:
		return fmt.Sprintf("%s, costing %v (%s of the total)", Count(t.Failed, "request"), t.FailedCost, percent(float64(t.FailedCost), float64(t.Cost)))
	case t.FailedTokens > 0:
		return fmt.Sprintf("%s, using %s tokens", Count(t.Failed, "request"), meter.FormatTokens(t.FailedTokens))
	}
	return Count(t.Failed, "request") + ", with no tokens charged"
}

func trend(o *meter.Overview) string {
	weigh := Weigh(&o.Total)
	now, before := &o.Week, &o.WeekBefore
	// The earlier week may start with a weekend off, but a history that starts within it proves nothing.
	firstNeeded := meter.DayStart(o.Until, -12).Format(time.DateOnly)
	if weigh(before) == 0 || o.Since.After(meter.DayStart(o.Until, -14)) || o.Days[0].Group[0] > firstNeeded {
		return "needs two weeks of history"
	}
	text := fmt.Sprintf("%s in the last 7 days, %s on the 7 before", Cost(now), change(weigh(now), weigh(before)))
	if now.Requests == 0 {
		return text
	}
	each := change(weigh(now)/float64(now.Requests), weigh(before)/float64(before.Requests))
	text += fmt.Sprintf("; per request %s, prompt size %s", each, change(float64(now.MeanPrompt()), float64(before.MeanPrompt())))
	if now.Failed+before.Failed > 0 {
		text += fmt.Sprintf(", failures %d from %d", now.Failed, before.Failed)
	}
	return text
}

func change(now, before float64) string {
	switch {
	case before == 0 || (now > before*0.995 && now < before*1.005):
		return "level"
	case now > before:
		return "up " + percent(now-before, before)
	}
	return "down " + percent(before-now, before)
}

func percent(part, whole float64) string {
	switch {
	case part == 0 || whole == 0:
		return "0%"
	case part < whole*0.005:
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", 100*part/whole)
}

// StandingNote says how a budget has been relaxed, if it has.
func StandingNote(s meter.Standing) string {
	var notes []string
	until := s.RaisedUntil.Local().Format("Mon 15:04")
	if s.Lifted {
		notes = append(notes, "lifted until "+until)
	} else if s.Raised != (meter.Limit{}) {
		notes = append(notes, fmt.Sprintf("raised by %v until %s", s.Raised, until))
	}
	if s.Passes > 0 {
		notes = append(notes, Count(int64(s.Passes), "request")+" may pass")
	}
	if s.Held.Tokens > 0 {
		notes = append(notes, meter.FormatTokens(s.Held.Tokens)+" tokens held")
	}
	if s.Limit.Money > 0 && s.Spent.UnpricedTokens > 0 {
		notes = append(notes, meter.FormatTokens(s.Spent.UnpricedTokens)+" unpriced tokens left out")
	}
	return strings.Join(notes, "; ")
}

// Caveats lists what a report leaves out.
func Caveats(r *engine.UsageResult) []string {
	notes := slices.Clone(r.Hints)
	if models := r.UnpricedModels; len(models) > 0 {
		names := strings.Join(models[:min(len(models), 5)], ", ")
		if len(models) > 5 {
			names += " and others"
		}
		notes = append(notes, fmt.Sprintf("No price for %s (%s); add one under metering.prices in the settings.",
			cmp.Or(names, "an unnamed model"), Count(r.Total.Unpriced, "request")))
	}
	if n := r.Total.Unmeasured; n > 0 {
		notes = append(notes, "The usage of "+Count(n, "request")+" is unknown.")
	}
	var skipped []string
	if n := r.Logs.UnreadableLines; n > 0 {
		skipped = append(skipped, Count(n, "torn or damaged line"))
	}
	if n := r.Logs.UnknownLines; n > 0 {
		skipped = append(skipped, Count(n, "line")+" of an unknown kind")
	}
	if len(skipped) > 0 {
		notes = append(notes, "Skipped "+strings.Join(skipped, " and ")+" in the logs.")
	}
	for _, problem := range r.Logs.Problems[:min(len(r.Logs.Problems), 5)] {
		notes = append(notes, "Not read: "+problem)
	}
	if more := len(r.Logs.Problems) - 5; more > 0 {
		notes = append(notes, fmt.Sprintf("Not read: %d more, listed by --json.", more))
	}
	return notes
}

// PriceNote says what the costs mean.
func PriceNote(r *engine.UsageResult) string {
	return "Costs are API-equivalent, at prices of " + r.PricesDate + "; subscribers do not pay them."
}
