package analysis

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

var licenceOpening = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\W*(copyright\b.*(\d{4}|\(c\)|©|authors|inc\b)|(\(c\)|©) *\d{4}|licen[cs]ed (under|to)\b|licen[cs]e\s*$|版权所有)` +
		`|@licen[cs]e\b|spdx-|all rights reserved|is free software|this source code (form )?is (subject|licensed|governed)` +
		`|^\W*(the )?(mit|bsd|isc|apache) licen[cs]e`)
})

// isLicence reports whether a comment opens with a legal notice. One that only ends in a notice still describes its code.
func isLicence(comment string) bool {
	for line := range strings.Lines(comment) {
		if strings.ContainsFunc(line, unicode.IsLetter) { // and is no rule of dashes
			return licenceOpening().MatchString(line)
		}
	}
	return false
}
