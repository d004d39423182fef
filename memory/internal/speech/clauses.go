package speech

import (
	"slices"
	"strings"
)

// opposes reports whether a clause of one claim denies what a clause of the
// other says: "must not allocate for short paths" and "may allocate".
func (c Claim) opposes(old Claim) bool {
	denies := func(clause plain) bool {
		return clause.has("negation", "cease") || strings.Contains(string(clause), " avoid ")
	}
	for _, newer := range c.clauses {
		for _, older := range old.clauses {
			if denies(newer) == denies(older) {
				continue
			}
			short, long := contentWords(newer), contentWords(older)
			if len(short) > len(long) {
				short, long = long, short
			}
			if len(short) >= 2 && len(short.without(long, word.same)) == 0 {
				return true
			}
		}
	}
	return false
}

// sparesPartOf reports whether the older claim makes a choice of one sort, a product
// or a figure, in a clause of its own, while c changes only one of the other sort.
func (c Claim) sparesPartOf(old Claim) bool {
	said := slices.Concat(c.subject, c.lead, c.dropped, c.adopted, c.context)
	changed, spared := false, false
	for _, clause := range old.clauses {
		if hasPrefix(clause, "not ", "不是", "不用", "for ", "in ", "on ", "对于", "在") {
			continue
		}
		for part := range strings.SplitSeq(string(clause), " and ") {
			content := contentWords(plain(part))
			hasProduct, hasFigure := content.any(word.isKnownProduct), content.any(isNumber)
			if hasProduct && said.any(word.isProduct) || hasFigure && said.any(isNumber) {
				changed = true
			} else if hasProduct || hasFigure {
				spared = true
			}
		}
	}
	return changed && spared
}
