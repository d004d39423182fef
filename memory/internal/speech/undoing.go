package speech

import (
	"strings"

	"github.com/ctx-lsp/ctx-lsp/internal/lexicon"
)

// act is a way to take something back without putting anything in its place.
type act int

const (
	noAct    act = iota
	retracts     // "Forget what I said about Javadoc"
	ceases       // "Stop writing Javadoc"
	permits      // "Default exports are fine now"
	removes      // "Remove Caffeine", which may be just a piece of work
)

// An undoing is the part of a claim that takes something back.
type undoing struct {
	act act
	// what holds every word of what is undone, even the light ones: to stop skipping tests is not to stop running them.
	what words
	// hedged says that it has a condition, or no sign of a change of mind.
	hedged bool
	// ofMove says that it calls off a change, and so leaves a plain choice standing.
	ofMove bool
}

func readUndoing(flat plain) undoing {
	if flat.has("unsure", "regression") {
		return undoing{}
	}
	clauses := flat.clauses()
	for _, class := range []struct {
		name string
		act  act
	}{{"retract", retracts}, {"permit", permits}, {"cease", ceases}, {"decline", ceases}, {"remove", removes}} {
		for i, clause := range clauses {
			cue, found := clause.first(class.name)
			if !found {
				continue
			}
			if clause.denies(cue) || stopsAMachine(clause) {
				return undoing{}
			}
			u := undoing{act: class.act, ofMove: clause.has("stays"), hedged: class.act == removes || class.name == "decline" && !flat.has("relents")}
			cue.match(clause, func(gap, content string) {
				if gap == "old" || class.act != retracts {
					u.what = append(u.what, allWords(plain(content))...)
				}
			})
			for j, other := range clauses {
				// An opening clause may hold the subject: "消息队列，不用 Redis 了".
				isSubject := j < i && !other.has("relents", "correct", "keeps") && len(contentWords(other)) > 0
				u.hedged = u.hedged || j != i && (isSubject || other.has("proviso") && !other.has("relents"))
			}
			return u
		}
	}
	return undoing{}
}

// stopsAMachine tells "Stop Redis" from "Stop using Redis".
func stopsAMachine(clause plain) bool {
	if _, object, found := strings.Cut(string(clause), "停止"); found {
		return strings.HasPrefix(object, " ") // A verb would follow without a space.
	}
	verb := strings.Fields(string(clause))
	return len(verb) > 2 && (verb[1] == "stop" || verb[1] == "quit") && !strings.HasSuffix(verb[2], "ing")
}

// allWords returns the words of text but for those that only frame a rule or its undoing.
func allWords(text plain) words {
	for _, phrase := range []string{" after all ", " any more ", " any longer ", " from now on ", " going forward ", " the project ", " this project ", "想了想", "还是", "算了"} {
		text = plain(strings.ReplaceAll(string(text), phrase, " "))
	}
	all := contentWords(text)
	for _, found := range lexicon.Split(string(text)) {
		if light := describe(found); found.Class == lexicon.Light && !all.any(light.same) {
			all = append(all, light)
		}
	}
	return all.filter(func(w word) bool {
		const frame = " use using used do doing go going anymore again now actually always never need rule decided decision remember every all each " +
			"用 使用 再 做 规则 规定 约定 决定 要求 以后 现在 之前 那条 这条 条 禁止 每个 所有 一遍 必须 记住 "
		return w.Text == "" || !strings.Contains(frame, " "+w.Text+" ")
	})
}

// against tells how u bears on old, which was read from the text older.
func (u undoing) against(old Claim, older string) Relation {
	flat := flatten(old.text)
	forbids := old.negated || flat.has("ban") && len(old.dropped) == 0
	if len(u.what) == 0 || u.act != retracts && forbids != (u.act == permits) {
		return Unrelated
	}
	affirmed := old.affirmed(older).filter(func(w word) bool { return allWords(flat).any(w.same) })
	isTelling := func(w word) bool { return w.Class != lexicon.Light || w.InPhrase || qualifies(w.Text) }
	missing := u.what.without(affirmed, word.same).without(allWords(flat).filter(func(w word) bool { return !isTelling(w) }), word.same)
	if missing.any(func(w word) bool { return w.Class != lexicon.Light || w.InPhrase }) || len(u.what.in(affirmed, word.same)) == 0 {
		return Unrelated
	}
	rest := affirmed.without(u.what, word.same)
	if u.act == permits {
		// "The tests are fine now" does not lift a ban on running them.
		if rest = allWords(flat).without(u.what, word.same); len(rest) > 0 && len(u.what) < 2 && !u.what.any(word.isProduct) {
			return Unrelated
		}
	}
	// "Let's not use Caffeine after all" need not repeat what it was chosen for.
	namesChoice := u.what.any(word.isProduct) && !old.binding && flat.has("decided", "choice")
	switch {
	case u.act == removes && !namesChoice:
		return Unrelated
	case u.hedged, len(missing) > 0, u.ofMove && !old.replaces:
		return Conflicts
	case len(rest) == 0:
		return Reverses
	case old.compound || len(Sentences(old.text)) > 1:
		return Conflicts
	case namesChoice && !rest.any(word.isProduct), u.act == retracts && 3*len(u.what) >= len(affirmed), u.act == retracts && u.what.any(word.isProduct):
		return Reverses
	}
	return Conflicts
}

// endsOnlyAnAction reports whether u stops doing something to a product, which
// stays in use: "no need to check Kafka any more".
func (u undoing) endsOnlyAnAction(old Claim) bool {
	if u.act != ceases || !u.what.any(word.isProduct) {
		return false
	}
	const relying = " run running support supporting maintain keep have want depend rely go goes live lives 支持 维护 依赖 需要 跑 走 放 存 "
	return u.what.without(allWords(flatten(old.text)), word.near).any(func(w word) bool {
		return w.Class == lexicon.Light && !w.InPhrase && !strings.Contains(relying, " "+w.Text+" ")
	})
}

// AgainstEach is [Claim.Against] for several statements. "Forget what I said
// about tests" means one of them, so where it fits more it reverses none.
func (c Claim) AgainstEach(older []string) []Relation {
	relations := make([]Relation, len(older))
	var undone []int
	for i, text := range older {
		relations[i] = c.Against(text)
		if relations[i] != Unrelated && c.undoing.act != noAct && c.undoing.against(ParseClaim(text), text) != Unrelated {
			undone = append(undone, i)
		}
	}
	if len(undone) < 2 {
		return relations
	}
	for _, i := range undone {
		old := ParseClaim(older[i])
		whole := len(old.affirmed(older[i]).in(allWords(flatten(old.text)), word.same).without(c.undoing.what, word.same)) == 0
		if !whole && (c.undoing.act == retracts || c.against(old, older[i]) != Reverses) {
			relations[i] = Conflicts
		}
	}
	return relations
}
