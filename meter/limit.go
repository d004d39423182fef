package meter

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Limit is an amount of tokens, of money, or of both, in which case each must hold.
// Tokens leave out cache reads. The zero Limit sets no limit.
type Limit struct {
	Tokens int64 `json:"tokens,omitempty"`
	Money  Money `json:"usd,omitempty"`
}

// The largest limits leave room to add raises without overflow.
const (
	maxLimitTokens  = 1e15
	maxLimitDollars = 1e8
)

// ParseLimit reads tokens (500000, 500k, 2M) or money ($20, 20usd).
func ParseLimit(text string) (Limit, error) {
	number := strings.ToLower(strings.TrimSpace(text))
	number, isMoney := strings.CutPrefix(number, "$")
	if rest, ok := strings.CutSuffix(number, "usd"); ok {
		number, isMoney = rest, true
	}
	scale := 1.0
	if last := len(number) - 1; last > 0 {
		if power := strings.IndexByte("kmb", number[last]); power >= 0 {
			number, scale = number[:last], math.Pow(1000, float64(power+1))
		}
	}
	value, ok := parseDecimal(strings.TrimSpace(number))
	value *= scale
	limit := Limit{Tokens: int64(math.Round(min(value, maxLimitTokens)))}
	if isMoney {
		limit = Limit{Money: Dollars(min(value, maxLimitDollars))}
	}
	// "20.00" may be meant as money, and "500.000" as half a million.
	isAmbiguous := !isMoney && scale == 1 && strings.Contains(number, ".")
	switch {
	case !ok || isAmbiguous:
		return Limit{}, fmt.Errorf("%.40q is not a limit; write tokens (500000, 500k, 2M) or money ($20 or 20usd)", text)
	case value > maxLimitTokens || (isMoney && value > maxLimitDollars):
		return Limit{}, fmt.Errorf("%.40q is too large for a limit", text)
	case limit == Limit{}:
		return Limit{}, fmt.Errorf("%.40q would refuse everything; a limit must be above zero", text)
	}
	return limit, nil
}

// parseDecimal accepts commas only between thousands, so that $1,50 is never read as $150.
func parseDecimal(number string) (float64, bool) {
	whole, _, _ := strings.Cut(number, ".")
	for _, group := range strings.Split(whole, ",")[1:] {
		if len(group) != 3 {
			return 0, false
		}
	}
	digits := strings.NewReplacer(",", "", "_", "").Replace(number)
	value, err := strconv.ParseFloat(digits, 64)
	return value, err == nil && strings.Trim(digits, "0123456789.") == ""
}

// Tighter returns the limit that holds only where both l and other do.
func (l Limit) Tighter(other Limit) Limit {
	return Limit{Tokens: leastSet(l.Tokens, other.Tokens), Money: leastSet(l.Money, other.Money)}
}

func leastSet[T ~int64](a, b T) T {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}

// String words the limit for people, such as "500k tokens".
func (l Limit) String() string {
	switch {
	case l.Tokens > 0 && l.Money > 0:
		return FormatTokens(l.Tokens) + " tokens and " + l.Money.String()
	case l.Tokens > 0:
		return FormatTokens(l.Tokens) + " tokens"
	case l.Money > 0:
		return l.Money.String()
	}
	return "no limit"
}

// Scope names a budget: "daily", "feature:NAME", "session:ID", or "session" for every session.
type Scope string

// The scopes that take no name.
const (
	Daily        Scope = "daily"
	EverySession Scope = "session"
)

// FeatureScope names a feature's daily budget.
func FeatureScope(feature string) Scope { return Scope("feature:" + feature) }

// SessionScope names one session's budget.
func SessionScope(session string) Scope { return Scope("session:" + session) }

// ParseScope checks a scope that a person has typed.
func ParseScope(text string) (Scope, error) {
	scope := Scope(text)
	if feature, ok := scope.Feature(); ok {
		return scope, CheckFeature(feature)
	}
	if session, _ := scope.Session(); session != "" || scope == Daily || scope == EverySession {
		return scope, nil
	}
	return "", fmt.Errorf("%.40q is not a budget; name daily, session, session:ID or feature:NAME", text)
}

// Feature returns the feature that s names, if it names one.
func (s Scope) Feature() (string, bool) { return s.named("feature:") }

// Session returns the session that s names, if it names one.
func (s Scope) Session() (string, bool) { return s.named("session:") }

func (s Scope) named(prefix string) (string, bool) {
	if name, ok := strings.CutPrefix(string(s), prefix); ok {
		return name, true
	}
	return "", false
}

func (s Scope) covers(other Scope) bool {
	_, isSession := other.Session()
	return s == other || (s == EverySession && isSession)
}
