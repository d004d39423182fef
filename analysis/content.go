package analysis

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/ctx-lsp/ctx-lsp/analysis/internal/blobs"
	"github.com/ctx-lsp/ctx-lsp/analysis/internal/flat"
	"github.com/ctx-lsp/ctx-lsp/analysis/internal/postings"
	"github.com/ctx-lsp/ctx-lsp/analysis/internal/text"
	"github.com/ctx-lsp/ctx-lsp/analysis/internal/walk"
	"github.com/ctx-lsp/ctx-lsp/analysis/lang"
	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
)

// A record is a value together with the bytes that it is a view of.
type record struct {
	blob blobs.Blob
	made bool // by this process, and not read from the cache
}

// content is what a file's text yields, wherever the file lies.
type content struct {
	record
	facts     lang.Facts
	words     postings.Index
	generated bool
	garbled   bool
	factors   []float32 // see symbolFactors
}

func (c *content) layout(codec *flat.Codec) {
	f := &c.facts
	flat.Value(codec, &f.Header)
	flat.Value(codec, &c.generated)
	flat.Value(codec, &c.garbled)
	flat.Value(codec, &c.words.Length)
	flat.Slice(codec, &f.Defs)
	flat.Slice(codec, &f.Names)
	flat.String(codec, &f.Letters)
	flat.Slice(codec, &f.Lines)
	flat.Slice(codec, &c.factors)
	flat.Slice(codec, &f.Refs)
	flat.Slice(codec, &f.Openings)
	flat.Slice(codec, &f.Exprs)
	flat.Slice(codec, &f.Lists)
	flat.Slice(codec, &c.words.Terms)
	flat.Slice(codec, &c.words.Ends)
	flat.Slice(codec, &c.words.Postings)
	flat.Slice(codec, &c.words.Passages)
}

// contentKey covers all that a file's content is made from.
func contentKey(language lang.Language, file, text string) blobs.Key {
	return xxh3.HashString128Seed(text, lang.HashName(languageName(language)+"/"+path.Base(file)))
}

func languageName(language lang.Language) string {
	if language == nil {
		return ""
	}
	return language.Name()
}

func decodeContent(blob blobs.Blob) *content {
	c := &content{record: record{blob: blob}}
	if !flat.Decode(blob.Data, c.layout) {
		return nil
	}
	return c
}

func newContent(key blobs.Key, language lang.Language, file, source string) *content {
	name := path.Base(file)
	built := content{facts: *parse(language, name, source), generated: looksGenerated(name, source), garbled: !utf8.ValidString(source)}
	built.factors = symbolFactors(&built.facts)
	built.words = postings.Build(source, &built.facts)
	c := decodeContent(blobs.Blob{Key: key, Data: flat.Encode(built.layout)})
	c.made = true
	return c
}

// parse falls back on plain text, so that a fault in one extractor costs one file and not the map.
func parse(language lang.Language, name, source string) (facts *lang.Facts) {
	if language == nil {
		return text.Parse(name, source)
	}
	defer func() {
		if recover() != nil {
			facts = text.Parse(name, source)
			facts.Broken = true
		}
	}()
	return language.Parse(name, source)
}

// readText returns a file's text, or why it is left out. The root keeps the read inside the project.
func readText(root *os.Root, file string, limit int64) (string, walk.Reason) {
	f, err := root.Open(file)
	if err != nil {
		return "", walk.Unreadable
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil || info.Mode()&fs.ModeType != 0 {
		return "", walk.Unreadable
	}
	if info.Size() > limit {
		return "", walk.TooLarge
	}
	data := make([]byte, info.Size())
	n, err := io.ReadFull(f, data)
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF) {
		return "", walk.Unreadable
	}
	return withLineFeeds(textfile.Decode(data[:n])), walk.Kept
}

// withLineFeeds mends a text whose lines all end in a carriage return alone.
func withLineFeeds(text string) string {
	if strings.Contains(text, "\n") {
		return text
	}
	return strings.ReplaceAll(text, "\r", "\n")
}

func sizeLimit(language lang.Language) int64 {
	if language == nil {
		return walk.MaxTextSize
	}
	return walk.MaxSourceSize
}

func isProse(file string) bool {
	switch strings.ToLower(path.Ext(file)) {
	case ".md", ".markdown", ".mdx", ".txt", ".rst", ".adoc":
		return true
	}
	return false
}
