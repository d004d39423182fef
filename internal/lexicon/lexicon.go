// Package lexicon knows the English and Chinese words for the concepts of
// software talk, and how those concepts relate: PostgreSQL is a database, and
// 数据库 means database. It is a word list, not a trained model.
//
// The files under source/ are compiled into one sorted table that is searched
// where it lies, so there is nothing to load.
package lexicon

//go:generate go test -run TestTableIsCurrent -update

import (
	_ "embed"
	"hash/crc32"
	"slices"
	"strings"
	"sync"
)

// table has one line for each key, in byte order, with tab-separated fields:
//
//	word       class, concepts, base form
//	~stem      class, concepts (a phrase is its stems, joined by spaces)
//	#concept   "named", "everyday" or nothing, English words, broader, narrower, related
//
//go:embed table.tsv
var table string

// Version changes whenever the lexicon does. Key whatever is derived from it by this.
var Version = sync.OnceValue(func() uint32 { return crc32.ChecksumIEEE([]byte(table)) })

// Concept is one meaning, named by its commonest English word.
type Concept struct {
	// Named marks one of several choices within a broader concept, such as a
	// product (postgresql) or an environment (staging).
	Named bool
	// Everyday marks what comes up in any talk about any code, such as a loop.
	Everyday bool
	// English lists the words and phrases that say it, commonest first.
	English                    []string
	Broader, Narrower, Related []string
}

// Lookup returns the concept of that name, or the zero Concept.
func Lookup(name string) Concept {
	record, _ := find("#" + name)
	var fields [5]string
	for i := range fields {
		fields[i], record, _ = strings.Cut(record, "\t")
	}
	return Concept{
		Named:    fields[0] == "named",
		Everyday: fields[0] == "everyday",
		English:  splitList(fields[1]),
		Broader:  splitList(fields[2]),
		Narrower: splitList(fields[3]),
		Related:  splitList(fields[4]),
	}
}

// find returns the fields that follow key.
func find(key string) (record string, ok bool) {
	line := seek(key)
	if len(line) > len(key) && line[len(key)] == '\t' && line[:len(key)] == key {
		return line[len(key)+1:], true
	}
	return "", false
}

// hasPrefix reports whether any key starts with prefix.
func hasPrefix(prefix string) bool {
	return strings.HasPrefix(seek(prefix), prefix)
}

// seek returns the first line that does not sort before key.
func seek(key string) string {
	sorted := lines()
	if at, _ := slices.BinarySearch(sorted, key); at < len(sorted) {
		return sorted[at]
	}
	return ""
}

var lines = sync.OnceValue(func() []string { return strings.Split(strings.TrimSuffix(table, "\n"), "\n") })

func splitList(list string) []string {
	if list == "" {
		return nil
	}
	return strings.Split(list, ",")
}
