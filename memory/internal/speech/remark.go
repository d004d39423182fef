package speech

import "slices"

const (
	maxRemarkBytes = 300
	// maxRemarks bounds the searches that one message causes.
	maxRemarks = 4
)

// Remark is a part of a message that may go against something said earlier.
type Remark struct {
	Text  string
	Claim Claim
	// Firm says that it may retire what it reverses. Others can only point it out.
	Firm bool
}

// Remarks returns the parts of a short message that announce a change, order one, or lay something down.
func Remarks(message string) []Remark {
	const maxMessageBytes = 4 * maxPassageBytes
	paragraphs := Paragraphs(message)
	if len(Join(paragraphs)) > maxMessageBytes {
		return nil
	}
	var remarks []Remark
	for _, paragraph := range paragraphs {
		sentences := Sentences(paragraph)
		parts := slices.DeleteFunc(standing(sentences), IsQuestion)
		if len(parts) > 1 && len(parts) == len(sentences) {
			parts = append([]string{paragraph}, parts...)
		}
		for _, part := range parts {
			if remark, ok := readRemark(part, paragraph); ok && len(remarks) < maxRemarks {
				remark.Firm = remark.Firm && (len(paragraphs) == 1 && part == paragraph || remark.Claim.undoing.act != noAct || remark.Claim.namesBoth())
				remarks = append(remarks, remark)
			}
		}
	}
	return remarks
}

func readRemark(text, paragraph string) (Remark, bool) {
	if len(text) > maxRemarkBytes {
		return Remark{}, false
	}
	flat, claim := flatten(hideQuotes(text)), ParseClaim(text)
	signs := flat.signs()
	order := overlap(signs, []string{"request"})
	setsValue := order && claim.subject.any(isNumber)
	isTrial := flat.has("trial") || hasPrefix(flat, "if ", "when ", "如果")
	if isTrial || !claim.Announces() && !setsValue && judge(text, passageThreshold).Kind == Nothing {
		return Remark{}, false
	}
	firm := claim.Announces() && !overlap(flatten(hideQuotes(paragraph)).signs(), []string{"unsure", "task"})
	switch {
	case flat.has("lapse") && !flat.has("shift") && len(claim.subject) > 0 && claim.subject[0].isProduct() && !claim.dropped.any(word.isProduct):
		firm = false // "Sentry no longer shows the errors" may be a fault.
	case claim.undoing.act != noAct && !claim.undoing.hedged:
		firm = firm && ParseClaim(hideQuotes(text)).undoing.act != noAct && !overlap(signs, []string{"trouble", "hearsay"})
	case overlap(signs, []string{"trouble", "regression", "past", "passing", "hearsay"}):
		firm = false
	case order:
		firm = firm && claim.namesBoth()
	}
	return Remark{Text: text, Claim: claim, Firm: firm}, true
}

// namesBoth reports whether c says what changes, from what and to what. An order
// that says less, such as "set the timeout to 1", may be about one place or one trial.
func (c Claim) namesBoth() bool {
	return len(c.dropped) > 0 && len(c.adopted) > 0 && len(c.subject)+len(c.lead) > 0
}

// Doubts reports whether the remark brings in a rival of what an older statement
// chose, for the same job: "Switch the build to Maven" against "We use Gradle".
// Or it brings back what the older one took back.
func (r Remark) Doubts(older string) bool {
	c, old := r.Claim, ParseClaim(older)
	if undone := old.undoing.what; len(undone) > 0 && old.undoing.act != permits && c.undoing.act == noAct && !c.negated && !c.tentative {
		said := allWords(flatten(c.text)).without(c.dropped, word.same)
		if len(undone.without(said, word.same)) == 0 {
			return true
		}
	}
	affirmed := old.affirmed(older)
	rivals := affirmed.in(c.adopted.filter(word.isKnownProduct), word.rivals)
	return !c.tentative && !old.negated && len(rivals) > 0 && len(c.adopted.in(affirmed, word.same)) == 0 &&
		len(c.subject.without(affirmed, word.near)) == 0 && len(c.dropped.without(affirmed, word.same)) == 0
}
