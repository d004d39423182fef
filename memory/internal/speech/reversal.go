package speech

import (
	"slices"
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/terms"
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

// Against tells how c bears on an older statement. A fact wrongly retired
// costs more than a stale one, so every doubt counts against Reverses.
func (c Claim) Against(older string) Relation {
	old := ParseClaim(older)
	old.negated = old.negated || old.undoing.act == ceases && len(old.dropped) == 0
	if old.undoing.act == retracts {
		return Unrelated // It holds nothing that could be taken back.
	}
	switch relation := max(c.against(old, older), c.undoing.against(old, older)); {
	case relation == Reverses && c.fallsShortOf(old, older), relation == Unrelated && !c.tentative && c.opposes(old):
		return Conflicts
	default:
		return relation
	}
}

// fallsShortOf reports whether c, which sounds like a reversal, leaves some of the older statement standing.
func (c Claim) fallsShortOf(old Claim, older string) bool {
	elsewhere := len(c.place.without(old.affirmed(older), word.near)) > 0
	goAhead := c.undoing.act == permits && flatten(old.text).has("condition")
	return elsewhere || goAhead || c.sparesPartOf(old) || len(c.adopted) == 0 && c.undoing.endsOnlyAnAction(old)
}

// affirmed returns the words of c, which was read from text, without the choices that lost.
func (c Claim) affirmed(text string) words {
	affirmed := slices.Concat(c.subject, c.lead, c.adopted, c.context, c.kept)
	for _, alternative := range Alternatives(text) {
		affirmed = affirmed.without(contentWords(flatten(alternative)).filter(word.named), word.same)
	}
	return affirmed
}

func (c Claim) against(old Claim, older string) Relation {
	affirmed := old.affirmed(older)
	if c.tentative || len(c.kept) > 0 && len(c.kept.without(affirmed, word.same)) == 0 {
		return Unrelated
	}
	if len(c.dropped) > 0 {
		return c.drops(affirmed, old)
	}
	if !c.restates(affirmed, old) && !c.refills(old) {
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
	subject := slices.Concat(c.lead.upToLastIn(affirmed), c.subject).without(dropped, word.rivals).without(dropped, word.same)
	if len(subject) == 0 {
		supported := len(remainder.in(c.context, word.near)) > 0 || len(remainder.without(slices.Concat(dropped, c.adopted), word.near)) == 0
		distinctive := gone.any(word.named) || gone.any(word.isForeign)
		if supported || distinctive && !old.binding {
			return Reverses
		}
		return Conflicts
	}
	strange := subject.without(affirmed, word.near)
	if 2*len(strange) > len(subject) || strange.any(word.named) || narrows(subject, affirmed) {
		return Unrelated
	}
	// What else the older statement says may still hold.
	untouched := remainder.without(slices.Concat(subject, c.context), word.near)
	if len(strange) == 0 {
		untouched = untouched.filter(func(w word) bool { return !w.isParticiple() })
	}
	otherUse := len(subject.in(remainder, word.near)) == 0
	if len(untouched) > 0 && (old.compound || otherUse || len(strange) > 0 && len(subject.in(remainder, word.same)) < 2) {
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
	case stale.any(word.isProduct) || fresh.any(word.isProduct):
		return c.swapsProduct(affirmed, fresh)
	}
	return len(stale) == 1 && (c.corrects && len(shared) >= 2 || len(fresh.in(stale, word.akin)) > 0)
}

// swapsProduct reports whether c puts a product in the place of the one that
// the older statement ends in, where the lexicon lacks at least one of the two.
func (c Claim) swapsProduct(affirmed, fresh words) bool {
	subject := affirmed
	for len(subject) > 0 && subject[len(subject)-1].isProduct() {
		subject = subject[:len(subject)-1]
	}
	if len(subject) == len(affirmed) || !fresh[0].isProduct() {
		// The older choice may have no name: "in memory", then "in Redis".
		return fresh[0].isProduct() && len(affirmed.without(c.subject, word.near)) == 1 && affirmed[len(affirmed)-1].akin(fresh[0])
	}
	subject = subject.filter(func(w word) bool { return !w.isParticiple() || c.subject.any(w.same) })
	return 2*len(subject.in(c.subject, word.near)) >= len(subject)
}

// refills reports whether c repeats the older statement word for word, up to
// the product that it ends in: "Uploads go to the disk", "Uploads go to S3 now".
func (c Claim) refills(old Claim) bool {
	common := 0
	for common < min(len(c.frame), len(old.frame)) && terms.Stem(c.frame[common]) == terms.Stem(old.frame[common]) {
		common++
	}
	const joints = " to in on with via by through is use uses "
	if common < 2 || !strings.Contains(joints, " "+c.frame[common-1]+" ") || c.negated || old.negated {
		return false
	}
	tail := func(frame []string) words { return contentWords(plain(strings.Join(frame[common:], " "))) }
	subject, fresh, stale := contentWords(plain(strings.Join(c.frame[:common], " "))), tail(c.frame), tail(old.frame)
	fresh.markProper(c.text)
	stale.markProper(old.text)
	if len(subject) == 0 || len(fresh) == 0 || len(stale) == 0 || max(len(fresh), len(stale)) > 3 || !fresh[0].isProduct() || stale.any(fresh[0].same) {
		return false
	}
	if products := stale.filter(word.isProduct); len(products) > 0 {
		return fresh[0].isForeign() || products[0].isForeign() || fresh[0].akin(products[0])
	}
	return stale.any(fresh[0].akin)
}
