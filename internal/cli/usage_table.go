package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/termtext"
	"github.com/ctx-lsp/ctx-lsp/internal/usageview"
)

const (
	columnGap      = 2
	minBar, maxBar = 6, 24
	minNameWidth   = 10
)

// barTable lays out names, then figures, then a bar, within the terminal's width.
type barTable struct {
	indent int
	names  int // how many columns are names
	// spare lists the columns to drop, in order, when the terminal is narrow.
	spare []int
	rows  []barRow
}

type barRow struct {
	cells []string
	share float64 // of the longest bar
	style style   // of the bar
	// heading styles the cells of a row that has no bar.
	heading style
	// isGauge draws the empty part of the bar too.
	isGauge bool
}

func renderReport(p *printer, r *engine.UsageResult) {
	if len(r.Rows) == 0 {
		renderNoUsage(p, r)
		return
	}
	names := len(r.By)
	table := barTable{names: names, spare: []int{names + 1, names + 4, names + 3, names + 2, names + 5, names}}
	table.rows = append(table.rows, barRow{cells: slices.Concat(r.By, usageview.Columns()), heading: dim})
	weigh, heaviest := usageview.Weigh(&r.Total), 1.0
	for i := range r.Rows {
		heaviest = max(heaviest, weigh(&r.Rows[i].Totals))
	}
	for i := range r.Rows {
		row := &r.Rows[i]
		cells := slices.Concat(row.Group, usageview.Cells(&row.Totals))
		for j := range names {
			cells[j] = cmp.Or(cells[j], "(none)")
		}
		table.rows = append(table.rows, barRow{cells: cells, share: weigh(&row.Totals) / heaviest, style: cyan})
	}
	total := slices.Concat([]string{"total"}, make([]string, names-1), usageview.Cells(&r.Total))
	table.rows = append(table.rows, barRow{cells: total, heading: bold})
	table.print(p)
	renderUsageNotes(p, r)
}

func renderNoUsage(p *printer, r *engine.UsageResult) {
	if r.Logs.Files == 0 {
		printWrapped(p, "", 0, "No usage yet: found no logs of Claude Code, Codex, Gemini CLI or OpenCode.")
	} else if r.Overview != nil {
		printWrapped(p, "", 0, "No usage from "+usageview.Period(r.Overview)+"; `ctx-lsp usage --by month` shows all of it.")
	} else {
		printWrapped(p, "", 0, "No requests match.")
	}
	for _, note := range usageview.Caveats(r) {
		printWrapped(p, yellow, 0, note)
	}
}

func renderUsageNotes(p *printer, r *engine.UsageResult) {
	p.Printf("\n")
	if r.MemoryUse != nil {
		printWrapped(p, "", 0, r.MemoryUse.String())
	}
	for _, note := range usageview.Caveats(r) {
		printWrapped(p, yellow, 0, note)
	}
	printWrapped(p, dim, 0, usageview.PriceNote(r))
}

func (t *barTable) print(p *printer) {
	widths := make([]int, len(t.rows[0].cells))
	for _, row := range t.rows {
		for i := range row.cells {
			if i < t.names {
				row.cells[i] = termtext.Line(row.cells[i])
			}
			widths[i] = max(widths[i], usageview.Width(row.cells[i]))
		}
	}
	barWidth := maxBar
	if p.Width > 0 {
		barWidth = min(t.fit(widths, p.Width-1), maxBar)
	}
	for _, row := range t.rows {
		line := t.layOut(row.cells, widths)
		switch bar := drawBar(row.share, barWidth); {
		case row.heading != "":
			p.Styled(row.heading, "%s", line)
		case barWidth < minBar || (bar == "" && !row.isGauge):
			p.Printf("%s", line)
		default:
			p.Printf("%s%*s", line, columnGap, "")
			p.Styled(row.style, "%s", bar)
			if row.isGauge {
				p.Styled(dim, "%s", strings.Repeat("·", barWidth-usageview.Width(bar)))
			}
		}
		p.Printf("\n")
	}
}

// fit narrows long names and drops columns until a bar fits, and returns the room left for it.
func (t *barTable) fit(widths []int, terminal int) int {
	room := func() int {
		left := terminal - t.indent
		for _, width := range widths {
			if width > 0 {
				left -= width + columnGap
			}
		}
		return left
	}
	narrowTo := func(floor int) {
		for room() < minBar && slices.Max(widths[:t.names]) > floor {
			widths[slices.Index(widths, slices.Max(widths[:t.names]))]--
		}
	}
	narrowTo(26) // A model's name and its date.
	for _, column := range t.spare {
		if room() < minBar {
			widths[column] = 0
		}
	}
	narrowTo(minNameWidth)
	return room()
}

func (t *barTable) layOut(cells []string, widths []int) string {
	var line strings.Builder
	line.WriteString(strings.Repeat(" ", t.indent))
	for i, cell := range cells {
		if widths[i] == 0 {
			continue
		}
		cell = usageview.Shorten(cell, widths[i])
		padding := strings.Repeat(" ", max(widths[i]-usageview.Width(cell), 0))
		if i < t.names {
			line.WriteString(cell + padding)
		} else {
			line.WriteString(padding + cell)
		}
		line.WriteString(strings.Repeat(" ", columnGap))
	}
	return strings.TrimRight(line.String(), " ")
}

// drawBar draws to an eighth of a column, and shows any share above zero.
func drawBar(share float64, width int) string {
	if share <= 0 || width <= 0 {
		return ""
	}
	eighths := max(int(min(share, 1)*float64(width)*8+0.5), 1)
	return strings.Repeat("█", eighths/8) + [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

// printWrapped ends a line that has reached a column with text, wrapped under that column.
func printWrapped(p *printer, s style, column int, text string) {
	var wrapped strings.Builder
	at := column
	for i, word := range strings.Fields(text) {
		if width := usageview.Width(word); i > 0 && p.Width > 0 && at+1+width >= p.Width {
			wrapped.WriteString("\n" + strings.Repeat(" ", column))
			at = column
		} else if i > 0 {
			wrapped.WriteByte(' ')
			at++
		}
		wrapped.WriteString(word)
		at += usageview.Width(word)
	}
	if s == "" {
		p.Printf("%s", wrapped.String())
	} else {
		p.Styled(s, "%s", wrapped.String())
	}
	p.Printf("\n")
}
