package usageview

import (
	"cmp"
	_ "embed"
	"fmt"
	"html"
	"math"
	"strings"
	"time"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/meter"
)

//go:embed page.css
var styles string

const (
	chartRows = 8
	tableRows = 2000
	chartDays = 120
)

// page builds HTML. Its format strings are markup, and every other string is escaped.
type page struct{ strings.Builder }

func (p *page) add(markup string, args ...any) {
	for i, arg := range args {
		switch arg.(type) {
		case int, int64, float64:
		default:
			args[i] = html.EscapeString(fmt.Sprint(arg))
		}
	}
	fmt.Fprintf(p, markup, args...)
}

// Page returns a report that has an overview as one HTML page, which runs no script and loads nothing.
func Page(r *engine.UsageResult) string {
	o := r.Overview
	var p page
	p.WriteString(`<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">` +
		`<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">` +
		`<title>Token usage</title><style>` + styles + "</style>\n")
	p.add(`<main><h1>Token usage</h1><p class="quiet">%s</p>`, Period(o))
	p.figures(o)
	p.WriteString(`<section><dl>`)
	for _, finding := range Findings(o) {
		p.add(`<dt>%s</dt><dd>%s</dd>`, finding.Topic, finding.Answer)
	}
	p.WriteString("</dl></section>\n")
	p.anomalies(o)
	p.days(o)
	p.WriteString(`<div class="grid">`)
	p.ranking("By kind of task", o.Tasks, &o.Total)
	p.split(&o.Total)
	p.ranking("By model", o.Models, &o.Total)
	p.ranking("By project", o.Projects, &o.Total)
	p.ranking("Top sessions on "+o.Day, o.Sessions, &o.DayTotal)
	p.budgets(r.Budget)
	p.WriteString("</div>\n")
	p.table(&r.Report)
	for _, note := range append(Caveats(r), PriceNote(r)) {
		p.add(`<p class="quiet">%s</p>`, note)
	}
	p.WriteString("</main></html>\n")
	return p.String()
}

func (p *page) figures(o *meter.Overview) {
	figure := func(value, label string) {
		p.add(`<section><b>%s</b><span class="quiet">%s</span></section>`, value, label)
	}
	p.WriteString(`<div class="figures">`)
	figure(Cost(&o.Total), "API-equivalent cost")
	usual := ""
	if o.UsualDay != nil {
		usual = "; usually " + o.UsualDay.Money.String()
	}
	figure(Cost(&o.DayTotal), "on "+o.Day+usual)
	figure(Grouped(o.Total.Requests), "requests")
	figure(percent(float64(o.Total.Usage.CacheRead), float64(o.Total.Usage.Prompt())), "of input read from the cache")
	p.WriteString("</div>\n")
}

func (p *page) anomalies(o *meter.Overview) {
	if len(o.Anomalies) == 0 {
		return
	}
	p.add(`<section class="notice"><h2>Unusual on %s</h2><dl>`, o.Day)
	for _, a := range o.Anomalies[:min(len(o.Anomalies), chartRows)] {
		p.add(`<dt>%.8s</dt><dd>%s. <span class="quiet">%s</span></dd>`, cmp.Or(a.Session, "The day"), a.Text, a.Advice)
	}
	p.WriteString("</dl></section>\n")
}

// days draws a column for each day, the empty ones too.
func (p *page) days(o *meter.Overview) {
	weigh := Weigh(&o.Total)
	byDay := map[string]*meter.Totals{}
	for i := range o.Days {
		byDay[o.Days[i].Group[0]] = &o.Days[i].Totals
	}
	var days []time.Time
	top := 0.0
	for back := chartDays; back > 0; back-- {
		day := meter.DayStart(o.Until.Add(-time.Millisecond), 1-back)
		if totals := byDay[day.Format(time.DateOnly)]; totals != nil {
			top = max(top, weigh(totals))
		}
		if meter.DayStart(day, 1).After(o.Since) {
			days = append(days, day)
		}
	}
	if top == 0 {
		return
	}
	top = roundUp(top)
	title, scale := "Cost by day", func(v float64) string { return strings.TrimSuffix(meter.Money(v).String(), ".00") }
	if o.Total.Cost == 0 {
		title, scale = "Tokens by day", func(v float64) string { return meter.FormatTokens(int64(v)) }
	}
	if days[0].After(o.Since) {
		title += fmt.Sprintf(", for the last %d", chartDays)
	}
	p.add(`<section><h2>%s</h2><div class="chart"><div class="scale"><span>%s</span><span>%s</span><span>%s</span></div><div class="columns">`,
		title, scale(top), scale(top/2), scale(0))
	labelEvery := (len(days) + 4) / 5
	for i, day := range days {
		totals := cmp.Or(byDay[day.Format(time.DateOnly)], &meter.Totals{})
		p.add(`<div title="%s: %s, %s"><i style="height:%.1f%%"></i>`,
			day.Format("Mon 2 Jan"), Cost(totals), Count(totals.Requests, "request"), 100*weigh(totals)/top)
		if (len(days)-1-i)%labelEvery == 0 {
			p.add(`<span>%s</span>`, day.Format("2 Jan"))
		}
		p.WriteString(`</div>`)
	}
	p.WriteString("</div></div></section>\n")
}

// roundUp returns a round number for the top of a scale.
func roundUp(value float64) float64 {
	step := math.Pow(10, math.Floor(math.Log10(value)))
	if value < 3*step {
		step /= 5
	}
	return math.Ceil(value/step) * step
}

func (p *page) bar(name, class string, share float64, value string) {
	p.add(`<span class="name" title="%s">%s</span><span class="track"><i class="%s" style="width:%.1f%%"></i></span><span class="value">%s</span>`,
		name, Shorten(name, 26), class, 100*min(share, 1), value)
}

func (p *page) ranking(title string, rows []meter.Row, total *meter.Totals) {
	if len(rows) == 0 {
		return
	}
	weigh := Weigh(total)
	p.add(`<section><h2>%s</h2><div class="bars">`, title)
	for i := range rows[:min(len(rows), chartRows)] {
		row := &rows[i]
		name := cmp.Or(row.Group[0], "(none)")
		if len(row.Group) > 1 {
			name = fmt.Sprintf("%.8s %s", name, lastElement(row.Group[1]))
		}
		p.bar(name, "", weigh(&row.Totals)/max(weigh(&rows[0].Totals), 1), Cost(&row.Totals))
	}
	p.WriteString("</div></section>\n")
}

func (p *page) split(t *meter.Totals) {
	parts := partsBySize(t)
	if len(parts) == 0 {
		return
	}
	p.add(`<section><h2>By part of the input <span class="quiet">%s</span></h2><div class="bars">`, t.Split[parts[0]].Basis)
	for _, part := range parts {
		p.bar(part.String(), "second", t.Share(part)/t.Share(parts[0]), percent(t.Share(part), 1))
	}
	p.WriteString("</div></section>\n")
}

func (p *page) budgets(status *meter.Status) {
	if status == nil || len(status.Budgets) == 0 {
		return
	}
	p.WriteString(`<section><h2>Budgets today</h2><div class="bars">`)
	for _, s := range status.Budgets {
		p.bar(string(s.Scope), string(s.Level), s.Used, s.String())
	}
	p.WriteString("</div></section>\n")
}

func (p *page) table(report *meter.Report) {
	p.add(`<section class="wide"><h2>By %s</h2><table><tr>`, strings.Join(report.By, ", "))
	for _, name := range report.By {
		p.add(`<th class="text">%s</th>`, name)
	}
	for _, name := range Columns() {
		p.add(`<th>%s</th>`, name)
	}
	line := func(group []string, totals *meter.Totals) {
		p.WriteString("\n<tr>")
		for _, name := range group {
			p.add(`<td class="text">%s</td>`, name)
		}
		for _, cell := range Cells(totals) {
			p.add(`<td>%s</td>`, cell)
		}
	}
	for i := range report.Rows[:min(len(report.Rows), tableRows)] {
		line(report.Rows[i].Group, &report.Rows[i].Totals)
	}
	p.WriteString("<tfoot>")
	line(append([]string{"total"}, make([]string, len(report.By)-1)...), &report.Total)
	p.WriteString("</table>")
	if more := len(report.Rows) - tableRows; more > 0 {
		p.add(`<p class="quiet">The total includes %s not shown; --csv lists them all.</p>`, Count(int64(more), "row"))
	}
	p.WriteString("</section>\n")
}
