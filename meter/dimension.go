package meter

import (
	"fmt"
	"strings"
	"time"
)

// Dimension is a way to group records in a report.
type Dimension struct {
	Name string
	// Of returns a record's group. The record's Time is in the report's zone.
	Of func(*Record) string
	// IsPeriod says that groups depend on Time alone, change only on a
	// quarter of an hour, and sort by name.
	IsPeriod bool

	// takesFolded says that Of looks at nothing that folding records changes.
	takesFolded bool
}

func builtInDimensions() []Dimension {
	period := func(name string, format func(time.Time) string) Dimension {
		return Dimension{Name: name, IsPeriod: true, Of: func(r *Record) string { return format(r.Time) }}
	}
	all := []Dimension{
		period("day", func(t time.Time) string { return t.Format(time.DateOnly) }),
		period("week", func(t time.Time) string {
			year, week := t.ISOWeek()
			return fmt.Sprintf("%d-W%02d", year, week)
		}),
		period("month", func(t time.Time) string { return t.Format("2006-01") }),
		{Name: "project", Of: func(r *Record) string { return r.Project }},
		{Name: "person", Of: func(r *Record) string { return r.Person }},
		{Name: "session", Of: func(r *Record) string { return r.Session }},
		{Name: "feature", Of: func(r *Record) string { return r.Feature }},
		{Name: "task", Of: func(r *Record) string { return r.Task }},
		{Name: "agent", Of: func(r *Record) string { return r.Agent }},
		{Name: "model", Of: func(r *Record) string { return r.Model }},
		{Name: "downgraded_from", Of: func(r *Record) string { return r.DowngradedFrom }},
		{Name: "outcome", Of: func(r *Record) string {
			if r.Failed {
				return "failed"
			}
			return "ok"
		}},
	}
	for i := range all {
		all[i].takesFolded = true
	}
	return all
}

// By returns built-in dimensions by name: day, week, month, project, person,
// session, feature, task, agent, model, downgraded_from and outcome.
func By(names ...string) ([]Dimension, error) { return ByWith(nil, names...) }

// ByWith is [By] with more dimensions to choose from, which replace built-in ones of the same name.
func ByWith(more []Dimension, names ...string) ([]Dimension, error) {
	known := map[string]Dimension{}
	var list []string
	for _, d := range append(builtInDimensions(), more...) {
		known[strings.ToLower(d.Name)] = d
		list = append(list, d.Name)
	}
	known["task_type"] = Dimension{Name: "task_type", Of: known["task"].Of, takesFolded: true}
	var dimensions []Dimension
	seen := map[string]bool{}
	for _, name := range names {
		d, ok := known[strings.ToLower(strings.TrimSpace(name))]
		if !ok {
			return nil, fmt.Errorf("cannot group by %.40q; choose from %s", name, strings.Join(list, ", "))
		}
		if !seen[d.Name] {
			seen[d.Name] = true
			dimensions = append(dimensions, d)
		}
	}
	return dimensions, nil
}

// grouper returns d.Of for one report. Periods are remembered, as formatting a date costs more than decoding a record.
func (d Dimension) grouper() func(*Record) string {
	if !d.IsPeriod {
		return d.Of
	}
	names := map[int64]string{}
	last, name := int64(-1), ""
	return func(r *Record) string {
		if quarter := quarterOf(r.Time); quarter != last {
			var known bool
			if name, known = names[quarter]; !known {
				name = d.Of(r)
				names[quarter] = name
			}
			last = quarter
		}
		return name
	}
}
