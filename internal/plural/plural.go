// Package plural counts things in English.
package plural

import "strconv"

// Of returns "1 file" or "2 files", for a noun whose plural ends in s.
func Of(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
