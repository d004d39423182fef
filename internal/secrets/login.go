package secrets

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

const (
	loginWords = `log[ -]?(?:in|on)s?|sign[ -]?in|cred(?:ential)?s?|accounts?|auth|users?|superuser|账号|帐号|账户|帐户|用户名?|登录|登陆|凭据|凭证|管理员`
	// loginReach is how many bytes around a pair are read for such words.
	loginReach = 100
)

type loginPatterns struct {
	pair  *regexp.Regexp // a user, a joint and a password
	talk  *regexp.Regexp
	lead  *regexp.Regexp // ends right before the user: "the login for staging is"
	label *regexp.Regexp // spells out what follows: "user / password:"
}

var logins = sync.OnceValue(func() loginPatterns {
	const (
		system = `(?: (?:for|of|on|to|at|in)(?: [\w.@:/-]+){1,4})?`
		marks  = `[\s:=：(（是为用"'\x60]*$`
		names  = `(?:user(?:name)?|login|email|账号|帐号|账户|用户名?) ?(?:/|and|&|和|、)? ?(?:pass(?:word)?|pwd?|密码)`
	)
	return loginPatterns{
		pair:  regexp.MustCompile(`([\w.@+-]+)["'\x60”]?([ \t]*[/／|,，、和][ \t]*|[:：]| [:-] | and | with )` + value),
		talk:  regexp.MustCompile(`(?i)` + loginWords),
		lead:  regexp.MustCompile(`(?i)(?:` + loginWords + `)` + system + `(?: (?:is|are|as|with|using|details|info)|信息)?` + marks),
		label: regexp.MustCompile(`(?i)` + names + system + `(?: is| are|分别)?` + marks),
	}
})

// redactLogins removes the password from pairs such as "admin / hunter2", where no word names it.
func redactLogins(text string) string {
	var out strings.Builder
	done := 0
	for start, end := range passwordPlaces(text) {
		if start >= done {
			out.WriteString(text[done:start] + Mark)
			done = end
		}
	}
	return out.String() + text[done:]
}

// passwordPlaces yields the start and end of each password.
func passwordPlaces(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		if !mayHoldLogin(text) {
			return
		}
		for at := 0; at < len(text); {
			match := logins().pair.FindStringSubmatchIndex(text[at:])
			if match == nil {
				return
			}
			start, end := at+match[6], at+match[7]
			p := pair{
				before: text[max(0, at+match[0]-loginReach) : at+match[0]], user: text[at+match[2] : at+match[3]],
				joint: text[at+match[4] : at+match[5]], password: text[start:end], after: text[end:min(len(text), end+loginReach)],
			}
			// What was taken for a password may be the next pair's user, unless it is too long for either.
			if at = start; end-start > loginReach {
				at = end
			} else if p.isLogin() && !yield(start, end) {
				return
			}
		}
	}
}

// mayHoldLogin spares most text the patterns.
func mayHoldLogin(text string) bool {
	lower := strings.ToLower(text)
	const hints = "login,log in,log-in,logon,log on,signin,sign in,sign-in,cred,account,auth,user,admin,root,@, / ,账,帐,用户,登,凭,管理员"
	for hint := range strings.SplitSeq(hints, ",") {
		if strings.Contains(lower, hint) {
			return true
		}
	}
	return false
}

type pair struct{ before, user, joint, password, after string }

// isLogin weighs the password's shape against its surroundings: the plainer it is, the more they must say.
func (p pair) isLogin() bool {
	password := strings.Trim(p.password, "\"'`“”")
	inPath := strings.HasSuffix(p.before, "/") || strings.HasPrefix(password, "/")
	if inPath || len(password) < 3 || !isLiteral([]string{password}, "") || isEmail(password) || strings.Contains(password, Mark) {
		return false
	}
	joint := strings.TrimSpace(p.joint)
	slash := joint == "/" || joint == "／" || joint == "|"
	apart := slash && joint != p.joint
	account := isEmail(p.user) || isAccountName(p.user)
	before := strings.ToLower(p.before)
	mayBeLabelled := strings.Contains(before, "pass") || strings.Contains(before, "pw") || strings.Contains(before, "密码")
	if !account && !mayBeLabelled && !strings.ContainsAny(password, "0123456789!@#$%^&*?") {
		return false // Most pairs are two plain words.
	}
	// In "login: a / b" the first pair is the heading and the user.
	if !account && (logins().talk.FindString(p.user) == p.user || strings.EqualFold(p.user, "password")) {
		return false
	}
	switch {
	case mayBeLabelled && logins().label.MatchString(p.before):
		return slash || joint == ":" || !isVocabulary(password)
	case looksChosen(password):
		if joint == "and" || joint == "with" || joint == "," {
			// In a list, typescript@5 and issue#56 are the likelier readings.
			return account || logins().lead.MatchString(p.before)
		}
		return account || apart || logins().talk.MatchString(p.before+p.after)
	case isVocabulary(password):
		return false
	case strings.ContainsAny(password, "0123456789"):
		if len(password) < 6 || isTechnical(password) {
			return false
		}
		near := slash && !strings.ContainsAny(password, "_-") && logins().talk.MatchString(p.before+p.after)
		return account && (apart || near || slash && hasCasesAndNumber(password)) || (account || slash || joint == ":") && logins().lead.MatchString(p.before)
	}
	return account && (slash || joint == ":") && !isTechnical(password) && logins().lead.MatchString(p.before)
}

// looksChosen reports whether a word has the mix of letters and signs that password rules ask for.
func looksChosen(word string) bool {
	mixed := strings.ContainsAny(word, "0123456789") || word != strings.ToLower(word)
	inner := strings.TrimRight(word, "!?")
	hasSign := strings.ContainsAny(inner, "!@#$%^&*?") || inner != word && strings.ContainsAny(word, "0123456789")
	isVersioned := strings.Contains(word, "@") && strings.Contains(word, ".") && !strings.ContainsAny(word, "!#$%&*?") // react@18.2
	isCode := strings.Contains(word, "(") || strings.Contains(word, "://") || word[0] == '@' || word[0] == '*' || strings.Contains(word, "/*")
	return len(word) >= 6 && mixed && hasSign && !isVersioned && !isCode && strings.ContainsFunc(word, unicode.IsLetter)
}

// hasCasesAndNumber accepts Summer2026, but not a path's UserList2.
func hasCasesAndNumber(word string) bool {
	numbers := strings.FieldsFunc(word, func(r rune) bool { return !unicode.IsDigit(r) })
	return word != strings.ToLower(word) && word != strings.ToUpper(word) && slices.ContainsFunc(numbers, func(number string) bool { return len(number) >= 3 })
}

// isTechnical accepts paths, versions, and products with a number: Android14.
func isTechnical(word string) bool {
	name := strings.TrimRight(word, "0123456789")
	return strings.ContainsAny(word, "/.:(") || len(word)-len(name) <= 2 && name != word && isVocabulary(name)
}

func isEmail(word string) bool {
	_, domain, found := strings.Cut(word, "@")
	dot := strings.LastIndexByte(domain, '.')
	return found && dot > 0 && dot < len(domain)-2 && !strings.ContainsFunc(domain[dot+1:], func(r rune) bool { return !unicode.IsLetter(r) })
}

// isAccountName accepts the names that service and test accounts tend to have.
func isAccountName(name string) bool {
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(parts, func(part string) bool {
		switch part {
		case "administrator", "root", "guest", "demo", "test", "tester", "testuser", "qa", "sa", "svc", "postgres", "elastic", "superuser":
			return true
		}
		return strings.HasSuffix(part, "admin") || part == "user" && len(name) > len(part)
	})
}
