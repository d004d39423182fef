package cli

import (
	"cmp"
	"fmt"
	"time"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
	"github.com/ctx-lsp/ctx-lsp/internal/usageview"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

const (
	glanceSessions  = 5
	glanceAnomalies = 6
)

func renderGlance(p *printer, r *engine.UsageResult) {
	o := r.Overview
	if len(o.Days) == 0 {
		renderNoUsage(p, r)
		return
	}
	renderToday(p, o)
	if len(r.Budget.Budgets) > 0 {
		p.Styled(bold, "\nBudgets\n")
		renderStandings(p, r.Budget.Budgets)
	}
	renderTopSessions(p, o)
	if len(o.Anomalies) > 0 {
		p.Styled(bold, "\nUnusual\n")
	}
	for _, a := range o.Anomalies[:min(len(o.Anomalies), glanceAnomalies)] {
		p.Styled(yellow, "  %-10.8s", termtext.Line(cmp.Or(a.Session, "the day")))
		printWrapped(p, "", 12, a.Text+". "+a.Advice)
	}
	if more := len(o.Anomalies) - glanceAnomalies; more > 0 {
		p.Styled(dim, "  and %d more\n", more)
	}
	p.Styled(bold, "\n%s", usageview.Period(o))
	p.Printf("  %s, %s\n", usageview.Cost(&o.Total), usageview.Count(o.Total.Requests, "request"))
	for _, finding := range usageview.Findings(o) {
		p.Styled(dim, "  %-8s", finding.Topic)
		printWrapped(p, "", 10, finding.Answer)
	}
	renderUsageNotes(p, r)
}

func renderToday(p *printer, o *meter.Overview) {
	heading, name := o.Day, "that day"
	if o.Until.After(time.Now()) {
		heading, name = "Today", "today"
	}
	p.Styled(bold, "%s", heading)
	p.Printf("  %s\n", usageview.Count(o.DayTotal.Requests, "request"))
	weigh := usageview.Weigh(&o.Total)
	tokens := func(n int64) string { return meter.FormatTokens(n) + " tokens" }
	today := weigh(&o.DayTotal)
	table := barTable{indent: 2, names: 1, spare: []int{1}}
	table.rows = []barRow{{cells: []string{name, tokens(o.DayTotal.Usage.Budgeted()), usageview.Cost(&o.DayTotal)}, style: cyan}}
	if o.UsualDay != nil {
		day := meter.Totals{Usage: meter.Usage{Input: o.UsualDay.Tokens}, Cost: o.UsualDay.Money}
		cost := day.Cost.String()
		if day.Cost == 0 && o.Total.Unpriced > 0 {
			cost = "unpriced"
		}
		longest := max(today, weigh(&day), 1)
		table.rows[0].share = today / longest
		table.rows = append(table.rows, barRow{cells: []string{"usual day", tokens(o.UsualDay.Tokens), cost}, share: weigh(&day) / longest, style: dim})
	}
	table.print(p)
}

func renderTopSessions(p *printer, o *meter.Overview) {
	if len(o.Sessions) == 0 {
		return
	}
	p.Styled(bold, "\nTop sessions\n")
	weigh := usageview.Weigh(&o.DayTotal)
	table := barTable{indent: 2, names: 3, spare: []int{3}}
	for i := range o.Sessions[:min(len(o.Sessions), glanceSessions)] {
		row := &o.Sessions[i]
		session, project, agent := fmt.Sprintf("%.8s", cmp.Or(row.Group[0], "(none)")), row.Group[1], row.Group[2]
		cells := []string{session, agent, project, usageview.Count(row.Requests, "request"), usageview.Cost(&row.Totals)}
		table.rows = append(table.rows, barRow{cells: cells, share: weigh(&row.Totals) / max(weigh(&o.Sessions[0].Totals), 1), style: cyan})
	}
	table.print(p)
}
