package meter

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Money is an amount in billionths of a US dollar, fine enough to price one token exactly.
// In JSON it is a number of dollars.
type Money int64

// Dollar is one US dollar.
const Dollar Money = 1_000_000_000

// maxDollars is about the most that Money holds.
const maxDollars = 9e9

// Dollars converts from a number of dollars, up to nine billion either way.
func Dollars(amount float64) Money {
	if math.IsNaN(amount) {
		return 0
	}
	return Money(math.Round(min(max(amount, -maxDollars), maxDollars) * float64(Dollar)))
}

// Decimal returns the exact number of dollars, with no sign of currency.
func (m Money) Decimal() string {
	if m < 0 {
		return "-" + m.magnitude().Decimal()
	}
	fraction := strings.TrimRight(fmt.Sprintf(".%09d", int64(m%Dollar)), ".0")
	return strconv.FormatInt(int64(m/Dollar), 10) + fraction
}

// magnitude is for a negative amount. The least one has no opposite.
func (m Money) magnitude() Money { return -max(m, -math.MaxInt64) }

// String rounds to cents, but never shows a small amount as nothing.
func (m Money) String() string {
	const cent = Dollar / 100
	switch {
	case m < 0:
		return "-" + m.magnitude().String()
	case m > 0 && m < cent/100:
		return "<$0.0001"
	case m > 0 && m < cent:
		return fmt.Sprintf("$%.4f", float64(m)/float64(Dollar))
	}
	cents := int64(m/cent + m%cent/(cent/2))
	return fmt.Sprintf("$%d.%02d", cents/100, cents%100)
}

// MarshalJSON writes the exact number of dollars.
func (m Money) MarshalJSON() ([]byte, error) { return []byte(m.Decimal()), nil }

// UnmarshalJSON reads a number of dollars.
func (m *Money) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	amount, err := strconv.ParseFloat(string(data), 64)
	*m = Dollars(amount)
	return err
}

// FormatTokens abbreviates a count for people: 950, 12.3k, 4.5M.
func FormatTokens(n int64) string {
	value, unit := float64(n), ""
	for _, next := range []string{"k", "M", "B", "T"} {
		if value < 999.5 {
			break
		}
		value, unit = value/1000, next
	}
	if value >= 99.95 {
		return strconv.FormatFloat(value, 'f', 0, 64) + unit
	}
	return strings.TrimSuffix(strconv.FormatFloat(value, 'f', 1, 64), ".0") + unit
}
