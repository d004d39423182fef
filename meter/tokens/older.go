package tokens

import (
	"fmt"
	"sync"
	"unicode"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
)

// maxRun is the longest run of one kind of character that tiktoken-go is given, since it is quadratic on those.
const maxRun = 2000

var older struct {
	sync.Mutex
	encodings map[string]*tiktoken.Tiktoken
}

// CountIn counts in a named encoding: o200k_base (also ""), cl100k_base, p50k_base or
// r50k_base. The last three take a moment to load, and may count a token too many
// for each 2,000 bytes of an unbroken run of letters, symbols or spaces.
func CountIn(encoding, text string) (int, error) {
	switch encoding {
	case "", "o200k_base":
		return Count(text), nil
	case "cl100k_base", "p50k_base", "r50k_base":
	default:
		return 0, fmt.Errorf("unknown encoding %.40q; choose from o200k_base, cl100k_base, p50k_base, r50k_base", encoding)
	}
	encoder, err := load(encoding)
	if err != nil {
		return 0, err
	}
	count, start, runStart := 0, 0, 0
	var runKind [3]bool
	for i, r := range text {
		if kind := [3]bool{unicode.IsLetter(r), unicode.IsNumber(r), unicode.IsSpace(r)}; kind != runKind {
			runKind, runStart = kind, i
		} else if i-runStart >= maxRun {
			count += len(encoder.EncodeOrdinary(text[start:i]))
			start, runStart = i, i
		}
	}
	return count + len(encoder.EncodeOrdinary(text[start:])), nil
}

func load(encoding string) (*tiktoken.Tiktoken, error) {
	older.Lock()
	defer older.Unlock()
	if older.encodings == nil {
		tiktoken.SetBpeLoader(loader.NewOfflineLoader()) // The default loader downloads.
		older.encodings = map[string]*tiktoken.Tiktoken{}
	}
	if encoder := older.encodings[encoding]; encoder != nil {
		return encoder, nil
	}
	encoder, err := tiktoken.GetEncoding(encoding)
	older.encodings[encoding] = encoder
	return encoder, err
}
