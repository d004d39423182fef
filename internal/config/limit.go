package config

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Limit caps tokens or money; a zero field caps nothing. Both are set when the
// user's file limits one and the project's the other, and then both hold.
type Limit struct {
	Tokens       int64
	Microdollars int64
}

// ParseLimit reads tokens (500000, 500,000, 500k, 1.5M) or money ($20, $0.50).
func ParseLimit(text string) (Limit, error) {
	number, isMoney := strings.CutPrefix(strings.TrimSpace(text), "$")
	unit := 1.0
	if isMoney {
		unit = 1e6
	}
	number = strings.ToLower(number)
	if rest, ok := strings.CutSuffix(number, "k"); ok {
		number, unit = rest, unit*1e3
	} else if rest, ok := strings.CutSuffix(number, "m"); ok {
		number, unit = rest, unit*1e6
	}

	value, ok := parseDecimal(strings.TrimSpace(number))
	amount := math.Round(value * unit)
	fractionOfToken := unit == 1 && strings.Contains(number, ".")
	switch {
	case !ok || fractionOfToken || amount > 1<<60:
		return Limit{}, fmt.Errorf("%q is not a limit; write tokens (500000, 500k, 2M) or money ($20)", text)
	case amount == 0:
		return Limit{}, fmt.Errorf("%q would refuse everything; a limit must be above zero", text)
	case isMoney:
		return Limit{Microdollars: int64(amount)}, nil
	default:
		return Limit{Tokens: int64(amount)}, nil
	}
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

// UnmarshalText implements [encoding.TextUnmarshaler] with [ParseLimit].
func (l *Limit) UnmarshalText(text []byte) (err error) {
	*l, err = ParseLimit(string(text))
	return err
}

func (l Limit) tighten(other Limit) Limit {
	return Limit{
		Tokens:       lowerCap(l.Tokens, other.Tokens),
		Microdollars: lowerCap(l.Microdollars, other.Microdollars),
	}
}

func lowerCap(a, b int64) int64 {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}
