package speech

import (
	"slices"
	"strings"
)

// Relation is how a newer statement bears on an older one.
type Relation int

// The relations.
const (
	Unrelated Relation = iota
	// Conflicts means that they seem to disagree, but the newer does not say so.
	Conflicts
	// Reverses means that the newer says, in so many words, that the older no longer holds.
	Reverses
)

// Claim is a statement, taken apart so that it can be compared with others.
type Claim struct {
	subject words // what the change is about
	dropped words // what it does away with
	adopted words // what it brings in
	kept    words // what it says stays as it is
	context words // its other clauses

	replaces  bool // "moved to", "改用"
	corrects  bool // "scratch that"
	lately    bool // "now"
	tentative bool // a question, a maybe, a refusal or an addition
	negated   bool
	binding   bool // "must"
}

// ParseClaim takes text apart.
func ParseClaim(text string) Claim {
	body, _ := cutReason(Clip(text, 2*maxPassageBytes))
	// In lower case these two names would be words that mean nothing.
	flat := flatten(strings.ReplaceAll(strings.ReplaceAll(" "+body, " US ", " USA "), " Go ", " golang "))
	claim := Claim{
		corrects:  flat.has("correct"),
		lately:    flat.has("lately"),
		tentative: IsQuestion(text) || flat.has("unsure", "refusal") || flat.has("passing") && !flat.has("become", "swap", "drop"),
		binding:   flat.has("must", "always"),
	}
	var rest []plain
	for _, clause := range flat.clauses() {
		if !claim.readChange(clause) {
			rest = append(rest, clause)
		}
	}
	changed := claim.replaces || len(claim.dropped) > 0
	for _, clause := range rest {
		content := contentWords(clause)
		switch {
		case clause.has("correct") && len(content) <= 1:
		case clause.has("keeps") && changed:
			claim.kept = append(claim.kept, content...)
		case hasPrefix(clause, "not ", "不是", "不用") && (changed || claim.lately || claim.corrects):
			claim.dropped = append(claim.dropped, content...)
		case hasPrefix(clause, "not ", "不是", "不用"):
			// "pnpm, not npm" affirms nothing about npm.
		case len(claim.subject) == 0 && (!changed || hasPrefix(clause, "for ", "in ", "on ", "对于", "在") || clause == flat.clauses()[0]):
			claim.subject = content
			claim.negated = clause.has("negation")
			claim.tentative = claim.tentative || clause.has("adds")
		default:
			claim.context = append(claim.context, content...)
		}
	}
	if claim.replaces && len(claim.dropped) == 0 && len(claim.subject) == 1 {
		// "把 RabbitMQ 换成 Kafka" has what goes in the subject's place.
		claim.dropped = claim.subject.in(claim.adopted, word.rivals)
	}
	return claim
}

func hasPrefix(clause plain, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(string(clause), " , "+prefix) })
}

// readChange reads a clause that announces a change, and reports whether it is one.
func (c *Claim) readChange(clause plain) bool {
	cue, found := clause.first("swap")
	if !found && clause.has("become") {
		cue, found = clause.first("fromto")
	}
	for _, class := range []string{"drop", "become"} {
		if !found {
			cue, found = clause.first(class)
		}
	}
	if !found {
		return false
	}
	c.tentative = c.tentative || clause.has("adds")
	comparing := strings.Contains(string(clause), " instead of ") || strings.Contains(string(clause), " rather than ")
	cue.match(clause, func(gap, content string) {
		if gap == "old" {
			for _, marker := range []string{" in favor of ", " in favour of ", "改用", "换成"} {
				if before, after, ok := strings.Cut(content, marker); ok {
					content, c.adopted = before, append(c.adopted, contentWords(plain(after))...)
				}
			}
		}
		head, scope := cutScope(content)
		switch {
		case gap == "old":
			c.dropped, c.subject = append(c.dropped, head...), append(c.subject, scope...)
		case gap == "new":
			c.adopted, c.subject, c.replaces = append(c.adopted, head...), append(c.subject, scope...), true
		case comparing && content != "":
			subject, adopted := cutChoice(content)
			c.subject, c.adopted = append(c.subject, subject...), append(c.adopted, adopted...)
		default:
			c.subject = append(c.subject, contentWords(plain(content))...)
		}
	})
	return true
}

// cutScope separates "Redis" from "for job queues".
func cutScope(span string) (head, scope words) {
	span += " "
	for _, marker := range []string{" for ", " in ", " on ", " as ", " to ", " when ", " and ", "来做", "做", "作为", "来"} {
		if before, after, ok := strings.Cut(span, marker); ok {
			if head, scope = cutScope(before); len(head) > 0 {
				return head, append(scope, contentWords(plain(after))...)
			}
		}
	}
	return contentWords(plain(span)), nil
}

// cutChoice separates the subject from the choice in what precedes "instead of".
func cutChoice(span string) (subject, choice words) {
	at, size := -1, 0
	for _, marker := range []string{" use ", " uses ", " using ", " as ", " to ", " with ", " in ", " on ", " is ", " are ", " be ", " run ", " through "} {
		if i := strings.LastIndex(span, marker); i > at {
			at, size = i, len(marker)
		}
	}
	if at >= 0 {
		choice, scope := cutScope(span[at+size-1:])
		return append(contentWords(plain(span[:at])), scope...), choice
	}
	content := contentWords(plain(span))
	last := max(len(content)-1, 0)
	return content[:last], content[last:]
}

// Against tells how c bears on an older statement. A fact wrongly retired
// costs more than a stale one, so every doubt counts against Reverses.
func (c Claim) Against(older string) Relation {
	old := ParseClaim(older)
	affirmed := slices.Concat(old.subject, old.adopted, old.context, old.kept)
	for _, alternative := range Alternatives(older) {
		affirmed = affirmed.without(contentWords(flatten(alternative)).filter(word.named), word.same)
	}
	if c.tentative || len(c.kept) > 0 && len(c.kept.without(affirmed, word.same)) == 0 {
		return Unrelated
	}
	if len(c.dropped) > 0 {
		return c.drops(affirmed, old)
	}
	if !c.restates(affirmed, old) {
		return Unrelated
	}
	if c.replaces || c.corrects || c.lately {
		return Reverses
	}
	return Conflicts
}

// drops decides whether what c does away with is what the older statement chose.
func (c Claim) drops(affirmed words, old Claim) Relation {
	dropped := c.dropped
	if len(dropped.without(c.adopted, word.same)) > 0 {
		dropped = dropped.without(c.adopted, word.same)
	}
	missing := dropped.without(affirmed, word.near)
	gone := affirmed.in(dropped, word.same)
	if len(gone) == 0 || 3*len(missing) > len(dropped) || missing.any(isNumber) || missing.any(word.named) ||
		dropped.any(word.named) && !gone.any(word.named) || old.negated && !c.negatesBan() {
		return Unrelated
	}
	remainder := affirmed.without(dropped, word.same)
	// A rival of what goes is the new choice, wherever it stands.
	subject := c.subject.without(dropped, word.rivals).without(dropped, word.same)
	if len(subject) == 0 {
		supported := len(remainder.in(c.context, word.near)) > 0
		distinctive := gone.any(word.named) || gone.any(word.isForeign)
		if supported || len(remainder) == 0 || distinctive && !old.binding {
			return Reverses
		}
		return Conflicts
	}
	strange := subject.without(affirmed, word.near)
	if 2*len(strange) > len(subject) || strange.any(word.named) || narrows(subject, affirmed) {
		return Unrelated
	}
	if len(strange) > 0 && len(remainder.without(slices.Concat(subject, c.context), word.near)) > 0 && len(subject.in(remainder, word.same)) < 2 {
		return Conflicts
	}
	return Reverses
}

// negatesBan reports whether what c drops is a prohibition itself.
func (c Claim) negatesBan() bool {
	return c.dropped.any(func(w word) bool { return slices.Contains(w.Concepts, "forbid") })
}

// narrows reports whether the subject qualifies a shared word in a way that
// the older statement does not: "refresh tokens" against "access tokens".
func narrows(subject, affirmed words) bool {
	for i, w := range subject {
		if affirmed.any(w.same) || w.number {
			continue
		}
		if affirmed.any(w.rivals) && !w.isMeasure() && i+1 < len(subject) {
			return true
		}
		// A word that is merely related still narrows one that the older statement qualifies.
		for _, head := range subject[i+1:] {
			if at := slices.IndexFunc(affirmed, head.same); at >= 0 && (!affirmed.any(w.near) || at > 0 && !affirmed[at-1].named() && !subject.any(affirmed[at-1].same)) {
				return true
			}
		}
	}
	return false
}

// restates reports whether c gives the older statement's subject another value of the same sort.
func (c Claim) restates(affirmed words, old Claim) bool {
	said := slices.Concat(c.subject, c.adopted)
	fresh := said.without(affirmed, word.same)
	stale := affirmed.without(said, word.same)
	shared := said.in(affirmed, word.same).filter(func(w word) bool { return !w.number && !w.isMeasure() })
	if len(fresh) == 0 && len(stale) == 0 {
		return len(shared) > 0 && c.negated != old.negated
	}
	// "CI moved to Buildkite" names the sort of thing that "We use Travis" chose.
	category := c.subject.filter(func(w word) bool {
		return !w.named() && stale.any(func(choice word) bool { return choice.named() && !choice.isMeasure() && w.near(choice) })
	})
	fresh = fresh.without(category, word.same)
	if c.negated != old.negated || narrows(c.subject.without(category, word.same), affirmed) {
		return false
	}
	values := fresh.in(stale, word.rivals).filter(func(w word) bool { return !slices.Contains(w.categories, "environment") })
	unexplained := fresh.without(values, word.same).without(affirmed, word.near)
	switch {
	case len(shared) == 0 && len(category) == 0:
		// "We switched to pnpm" against "We use yarn".
		return c.replaces && len(c.subject) == 0 && len(values) > 0 && len(stale.without(values, word.near)) == 1
	case fresh.any(isNumber) && stale.any(isNumber):
		measures := said.filter(word.isMeasure)
		sameMeasure := len(measures.without(affirmed, word.same).without(affirmed, word.rivals)) == 0
		return sameMeasure && len(shared) > 0 && !unexplained.any(func(w word) bool { return !w.number && !w.isMeasure() })
	case len(values) > 0:
		if c.replaces {
			unexplained = unexplained.in(c.subject, word.same)
		}
		onlyCategory := len(shared) == 0 && len(stale.without(said, word.near)) > len(values)
		return len(unexplained) == 0 && !onlyCategory
	case !c.replaces && !c.corrects, len(stale) == 0, len(fresh) == 0, fresh.any(word.named) && stale.any(word.named):
		return false
	case c.replaces && len(c.subject.without(affirmed, word.near)) > 0:
		return false
	case affirmed[len(affirmed)-1].named() && said.any(affirmed[len(affirmed)-1].same):
		return false // A detail of what was chosen leaves the choice standing.
	case stale.any(word.named) || fresh.any(word.named):
		// One of the two may be a product that the lexicon lacks.
		return len(stale) == 1 && (stale.any(word.isForeign) || len(fresh) == 1 && fresh.any(word.isForeign))
	}
	return len(stale) == 1 && (len(shared) >= 2 || len(fresh.in(stale, word.near)) > 0)
}
