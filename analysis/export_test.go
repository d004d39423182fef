package analysis

// UnresolvedUses counts the uses on values of unknown type that could mean any member.
func UnresolvedUses(s *Snapshot) int {
	var ids []SymbolID
	for symbol := range s.Symbols() {
		ids = append(ids, symbol.ID)
	}
	return s.unresolved(ids...)
}
