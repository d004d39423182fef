package meter

import (
	"context"
	"slices"
	"time"
)

// overviewDays is the period of an overview that names none, today included.
const overviewDays = 30

// Overview answers four questions about a period: which kind of task costs most,
// which part of the input is bloated, how much went on failed requests (both in
// Total), and whether it is getting worse. It also sets the period's last day against the rest.
type Overview struct {
	// Since and Until bound the period.
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
	Total Totals    `json:"total"`
	// Days lists the days with requests, in order. The others are by falling cost.
	Days     []Row `json:"days"`
	Tasks    []Row `json:"tasks"`
	Models   []Row `json:"models"`
	Projects []Row `json:"projects"`
	// Week is the seven days that end with Day, and WeekBefore the seven before those.
	Week       Totals `json:"week"`
	WeekBefore Totals `json:"week_before"`

	// Day is the period's last day, as YYYY-MM-DD; usually today.
	Day       string `json:"day"`
	DayTotal  Totals `json:"day_total"`
	UsualDay  *Spend `json:"usual_day"` // the median of the earlier days with requests, if any
	UsualDays int    `json:"usual_days"`
	// Sessions are those of Day, by falling cost, grouped by session, project and agent.
	Sessions  []Row     `json:"sessions"`
	Anomalies []Anomaly `json:"anomalies"`

	UnpricedModels []string `json:"unpriced_models,omitempty"`
}

// Overview surveys filter's period, by default the last 30 days. It ignores filter.By.
func (m *Meter) Overview(ctx context.Context, filter Filter) (*Overview, error) {
	fill(&filter.Zone, m.zone)
	lastMoment := m.now().In(filter.Zone)
	if !filter.Until.IsZero() && !filter.Until.After(lastMoment) {
		lastMoment = filter.Until.Add(-time.Millisecond).In(filter.Zone)
	} else {
		filter.Until = DayStart(lastMoment, 1)
	}
	fill(&filter.Since, DayStart(lastMoment, 1-overviewDays))
	dayStart := DayStart(lastMoment, 0)

	by, err := By("day", "task", "model", "project", "session", "agent")
	if err != nil {
		return nil, err
	}
	days, tasks, models, projects := newTable(by[0]), newTable(by[1]), newTable(by[2]), newTable(by[3])
	sessions, retries := newTable(by[4], by[3], by[5]), map[string]int64{}
	err = m.scan(ctx, filter, true, func(r *Record, count int64) {
		days.add(r, count)
		tasks.add(r, count)
		models.add(r, count)
		projects.add(r, count)
		if !r.Time.Before(dayStart) {
			sessions.add(r, count)
			if r.Retry {
				retries[r.Session] += count
			}
		}
	})
	if err != nil {
		return nil, err
	}
	daily := days.report()
	o := &Overview{
		Since: filter.Since.In(filter.Zone), Until: filter.Until.In(filter.Zone), Day: dayStart.Format(time.DateOnly),
		Total: daily.Total, Days: daily.Rows, UnpricedModels: daily.UnpricedModels,
		Tasks: tasks.report().Rows, Models: models.report().Rows, Projects: projects.report().Rows, Sessions: sessions.report().Rows,
	}
	earlier := o.compareDays(dayStart)
	o.Anomalies = findAnomalies(o, &earlier, retries)
	return o, nil
}

// compareDays fills in the weeks and the usual day, and returns the totals of the days before the last.
func (o *Overview) compareDays(last time.Time) (earlier Totals) {
	weekStart, weekBeforeStart := DayStart(last, -6).Format(time.DateOnly), DayStart(last, -13).Format(time.DateOnly)
	var costs []Money
	var tokens []int64
	for i := range o.Days {
		day, totals := o.Days[i].Group[0], &o.Days[i].Totals
		if day >= weekStart {
			o.Week.addTotals(totals)
		} else if day >= weekBeforeStart {
			o.WeekBefore.addTotals(totals)
		}
		if day == o.Day {
			o.DayTotal = *totals
		} else if totals.Requests > 0 {
			earlier.addTotals(totals)
			costs, tokens = append(costs, totals.Cost), append(tokens, totals.Usage.Budgeted())
		}
	}
	if o.UsualDays = len(costs); o.UsualDays > 0 {
		o.UsualDay = &Spend{Tokens: median(tokens), Money: median(costs)}
	}
	return earlier
}

func median[T ~int64](values []T) T {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
