package speech

import (
	"slices"
	"strings"
)

// Claim is a statement, taken apart so that it can be compared with others.
type Claim struct {
	text    string
	clauses []plain
	subject words // what the change is about
	lead    words // an opening clause before the change, which holds a subject and maybe more
	dropped words // what it does away with
	adopted words // what it brings in
	kept    words // what it says stays as it is
	context words // its other clauses
	place   words // the one place that it changes: "in the admin view"
	undoing undoing

	replaces  bool // "moved to", "改用"
	corrects  bool // "scratch that"
	lately    bool // "now"
	tentative bool // a question, a maybe, a refusal or an addition
	negated   bool
	binding   bool     // "must"
	compound  bool     // it speaks of this and that
	frame     []string // the tokens of its first clause, without those that mark a change
}

// ParseClaim takes text apart.
func ParseClaim(text string) Claim {
	body, _ := cutReason(Clip(text, 2*maxPassageBytes))
	// In lower case these two names would be words that mean nothing.
	flat := flatten(strings.ReplaceAll(strings.ReplaceAll(" "+body, " US ", " USA "), " Go ", " golang "))
	for _, when := range []string{" last week ", " last month ", " last sprint ", " this week ", " this sprint ", " next sprint ", " yesterday ", "上周", "昨天"} {
		flat = plain(strings.ReplaceAll(string(flat), when, " "))
	}
	claim := Claim{
		text:      body,
		clauses:   flat.clauses(),
		corrects:  flat.has("correct"),
		lately:    flat.has("lately"),
		tentative: IsQuestion(text) || flat.has("unsure", "refusal") || flat.has("passing") && !flat.has("become", "swap", "drop"),
		binding:   flat.has("must", "always"),
	}
	if isTemporary(body) || isMooted(flat) {
		claim.tentative = true
	} else if !IsQuestion(text) {
		claim.undoing = readUndoing(flat)
	}
	claim.compound = strings.Contains(string(flat), " and ") || strings.ContainsAny(body, "和、")
	var rest []plain
	for i, clause := range claim.clauses {
		// "Set it to 5, not 3" is a change by its second clause.
		if rest, ok := strings.CutPrefix(string(clause), " , set "); ok && i+1 < len(claim.clauses) && hasPrefix(claim.clauses[i+1], "not ") {
			clause = plain(" , change " + rest)
		}
		changes := claim.readChange(clause)
		if !changes {
			rest = append(rest, clause)
		}
		if changes || i == 0 && len(claim.clauses) > 1 && hasPrefix(clause, "in ", "在") {
			claim.place = append(claim.place, placeOf(clause, flat.has("request"))...)
		}
	}
	changed := claim.replaces || len(claim.dropped) > 0
	for _, clause := range rest {
		content := contentWords(plain(withoutOrder(string(clause))))
		switch {
		case clause.has("correct") && len(content) <= 1:
		case clause.has("keeps") && changed:
			claim.kept = append(claim.kept, content...)
		case hasPrefix(clause, "not ", "不是", "不用") && (changed || claim.lately || claim.corrects):
			claim.dropped = append(claim.dropped, content...)
		case hasPrefix(clause, "not ", "不是", "不用"):
			// "pnpm, not npm" affirms nothing about npm.
		case len(claim.subject) == 0 && len(claim.dropped) > 0 && clause == claim.clauses[0] && !hasPrefix(clause, "for ", "in ", "on ", "对于", "在"):
			claim.lead = content
		case len(claim.subject) == 0 && (!changed || hasPrefix(clause, "for ", "in ", "on ", "对于", "在") || clause == claim.clauses[0]):
			claim.subject, claim.frame = content, frameOf(clause)
			claim.negated = clause.has("negation")
			claim.tentative = claim.tentative || clause.has("adds")
		default:
			claim.context = append(claim.context, content...)
		}
	}
	for _, part := range []words{claim.subject, claim.lead, claim.dropped, claim.adopted} {
		part.markProper(body)
	}
	// "把 RabbitMQ 换成 Kafka" has what goes in the subject's place.
	if claim.replaces && len(claim.dropped) == 0 && len(claim.subject) > 0 && claim.adopted.any(claim.subject[0].rivals) && claim.subject[0].isProduct() {
		if claim.dropped = claim.subject[:1]; len(claim.frame) > 0 {
			claim.subject = nil // In a clause of its own, the rest is why it goes.
		}
	}
	return claim
}

func isMooted(flat plain) bool {
	clauses := flat.clauses()
	// In "Redis was a mistake, we moved to Valkey" the verdict is on the old state.
	if last := len(clauses) - 1; last > 0 && clauses[last].has("swap", "drop", "become") {
		flat = clauses[last]
	}
	return flat.has("mooted") || hasPrefix(flat, "you no longer ") && !flat.has("released")
}

// Announces reports whether the claim says that something has changed.
func (c Claim) Announces() bool {
	return c.undoing.act != noAct || !c.tentative && (len(c.dropped) > 0 || c.replaces || c.corrects || c.lately)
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
	c.tentative = c.tentative || clause.has("adds") || clause.denies(cue)
	// "We cancelled Lokalise and moved translations to Weblate" is two changes.
	if first, second, ok := strings.Cut(string(clause), " and "); ok {
		if first, second := plain(first+" , "), plain(" , "+second); first.has("drop") && second.has("become", "drop") || first.has("become") && second.has("drop") {
			return c.readChange(first) && c.readChange(second)
		}
	}
	comparing := strings.Contains(string(clause), " instead of ") || strings.Contains(string(clause), " rather than ")
	cue.match(clause, func(gap, content string) {
		content = withoutOrder(content)
		if gap == "old" && strings.HasPrefix(content, " in favo") {
			c.dropped, c.subject = c.subject, nil // "X dropped in favour of Y"
		}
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
			// "We are not going back to REST"
			c.tentative = c.tentative || plain(content+" ").has("unwilling")
			c.subject = append(c.subject, contentWords(plain(content))...)
		}
	})
	return true
}

// denies reports whether a negation governs the cue that a clause holds: "never stop using Redis".
func (clause plain) denies(c cue) bool {
	before, _, _ := strings.Cut(string(clause), c.literals[0])
	for _, joint := range []string{" so ", " and ", " but ", " then ", "所以", "就", "但"} {
		if at := strings.LastIndex(before, joint); at >= 0 {
			before = " , " + before[at+len(joint):]
		}
	}
	return plain(strings.TrimRight(before, " ") + " , ").has("denies")
}

// withoutOrder removes the verb that opens an order to change something, since it is no part of the subject.
func withoutOrder(span string) string {
	for verb := range strings.FieldsSeq("bump raise lower increase decrease reduce extend shorten switch migrate upgrade downgrade update set") {
		if rest, ok := strings.CutPrefix(span, " , "+verb+" the "); ok {
			return " , " + rest
		}
	}
	return span
}

// placeOf returns where a change is made. Outside an order "in March" may say when, so only code counts.
func placeOf(clause plain, isOrder bool) (place words) {
	if cue, found := clause.first("place"); found {
		cue.match(clause, func(gap, content string) {
			if gap == "where" && (isOrder || strings.ContainsAny(content, "_./") || strings.Contains(content, " test")) {
				place = contentWords(plain(content + " "))
			}
		})
	}
	return place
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

func frameOf(clause plain) []string {
	text := strings.NewReplacer(" from now on ", " ", " going forward ", " ").Replace(string(clause))
	return slices.DeleteFunc(strings.Fields(text), func(token string) bool {
		return slices.Contains([]string{",", "now", "the", "a", "our", "actually", "instead"}, token)
	})
}
