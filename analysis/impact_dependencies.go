package analysis

import (
	"cmp"
	"slices"
)

// A Dependency is one module's use of another.
type Dependency struct{ From, To string }

// Dependencies returns those that the changes bring about and those that they end, tests aside.
func (d *Diff) Dependencies() (added, removed []Dependency) {
	if len(d.Changes) == 0 {
		return nil, nil
	}
	before, after := dependenciesOf(d.before), dependenciesOf(d.after)
	return dependenciesOnlyIn(after, before), dependenciesOnlyIn(before, after)
}

func dependenciesOf(s *Snapshot) map[Dependency]bool {
	dependencies := map[Dependency]bool{}
	for _, module := range s.Modules() {
		for _, link := range module.Dependencies {
			if !module.Test {
				dependencies[Dependency{From: module.Path, To: link.Path}] = true
			}
		}
	}
	return dependencies
}

func dependenciesOnlyIn(these, others map[Dependency]bool) (only []Dependency) {
	for dependency := range these {
		if !others[dependency] {
			only = append(only, dependency)
		}
	}
	slices.SortFunc(only, func(a, b Dependency) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
	return only
}
