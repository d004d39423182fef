package analysis

import (
	"slices"
	"strings"
)

// Spells reports whether one file of code or settings holds all the names as whole
// words. It finds what the map has no symbol for, such as a library's names.
func (s *Snapshot) Spells(names ...string) bool {
	var wanted []sought
	for _, name := range names {
		wanted = append(wanted, seek(name))
	}
	checks := 0
	for _, f := range s.files {
		if isProse(f.Path) || slices.ContainsFunc(wanted, func(w sought) bool { return !w.mayBeIn(f) }) {
			continue
		}
		if checks++; checks > maxMentionChecks {
			return true // So many files have its words that its absence cannot be claimed.
		}
		text, err := s.text(f)
		if err != nil || !slices.ContainsFunc(names, func(name string) bool { return !holdsWord(text, name) }) {
			return true
		}
	}
	return false
}

func holdsWord(text, name string) bool {
	for end := 0; ; {
		offset := strings.Index(text[end:], name)
		if offset < 0 {
			return false
		}
		start := end + offset
		end = start + len(name)
		if (start == 0 || !isNameByte(text[start-1])) && (end == len(text) || !isNameByte(text[end])) {
			return true
		}
	}
}
