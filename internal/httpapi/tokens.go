package httpapi

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/ctx-lsp/ctx-lsp/engine"
	"github.com/ctx-lsp/ctx-lsp/internal/atomicfile"
	"github.com/ctx-lsp/ctx-lsp/internal/config"
	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
)

// Role is how much a token may do.
type Role string

// The roles, from the least trusted.
const (
	Agent  Role = "agent"
	Person Role = "person"
	Owner  Role = "owner"
)

// Holder is whom a token belongs to.
type Holder struct {
	// ID names the token, and is no secret.
	ID string `json:"id"`
	// Person is empty for the owner, who goes by the name in the settings.
	Person  string    `json:"person"`
	Role    Role      `json:"role"`
	Created time.Time `json:"created"`
}

func (h Holder) caller() engine.Caller {
	if h.Role == Person || h.Role == Owner {
		return engine.Person
	}
	return engine.Agent
}

func (h Holder) mark(ctx context.Context) context.Context {
	return engine.WithPerson(engine.WithCaller(ctx, h.caller()), h.Person)
}

const (
	tokenPrefix    = "ctx_"
	tokenVersion   = 1
	minPublicToken = 16
	idLen          = 8
	maxNameLen     = 100
)

// Tokens is a folder with a file for each token, named by the token's hash. So
// no token is stored, nothing needs a lock, and a change holds from the next request.
type Tokens struct {
	dirs      config.Dirs
	ownerHash string
}

type tokenFile struct {
	Version int `json:"version"`
	Holder
}

// OpenTokens returns the tokens of the user's service.
func OpenTokens(dirs config.Dirs) *Tokens { return &Tokens{dirs: dirs} }

func (t *Tokens) dir() string { return filepath.Join(t.dirs.Data, "tokens") }

func (t *Tokens) path(hash string) string { return filepath.Join(t.dir(), hash+".json") }

func hashOf(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

// Add makes a token for a person, or for that person's agent. It cannot be read again.
func (t *Tokens) Add(person string, role Role) (token string, holder Holder, err error) {
	person = strings.TrimSpace(person)
	if person == "" || len(person) > maxNameLen || !utf8.ValidString(person) || strings.ContainsFunc(person, unicode.IsControl) {
		return "", holder, engine.Invalidf("a person's name is one line of at most %d bytes", maxNameLen)
	}
	token = tokenPrefix + rand.Text()
	hash := hashOf(token)
	holder = Holder{ID: hash[:idLen], Person: person, Role: role, Created: time.Now().UTC().Truncate(time.Second)}
	text, err := json.Marshal(tokenFile{Version: tokenVersion, Holder: holder})
	if err == nil {
		err = atomicfile.Create(t.path(hash), append(text, '\n'))
	}
	return token, holder, err
}

func (t *Tokens) read(hash string) (Holder, error) {
	text, err := os.ReadFile(t.path(hash))
	if err != nil {
		return Holder{}, err
	}
	var file tokenFile
	if json.Unmarshal(text, &file) != nil || file.Version != tokenVersion || (file.Role != Person && file.Role != Agent) {
		return Holder{}, fmt.Errorf("%s is damaged, or from a later ctx-lsp; delete it to revoke its token", t.path(hash))
	}
	return file.Holder, nil
}

// each visits the tokens, by their hashes.
func (t *Tokens) each(visit func(hash string, holder Holder) error) error {
	entries, err := os.ReadDir(t.dir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if hash, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			holder, readErr := t.read(hash)
			if readErr == nil {
				readErr = visit(hash, holder)
			}
			err = errors.Join(err, readErr)
		}
	}
	return err
}

// List returns the holders of all tokens but the owner's, oldest first.
func (t *Tokens) List() ([]Holder, error) {
	holders := []Holder{}
	err := t.each(func(_ string, holder Holder) error {
		holders = append(holders, holder)
		return nil
	})
	slices.SortStableFunc(holders, func(a, b Holder) int { return a.Created.Compare(b.Created) })
	return holders, err
}

// Revoke ends the token with an ID, or all of a person's, and returns them.
func (t *Tokens) Revoke(idOrPerson string) ([]Holder, error) {
	revoked := []Holder{}
	err := t.each(func(hash string, holder Holder) error {
		if holder.ID != idOrPerson && holder.Person != idOrPerson {
			return nil
		}
		err := os.Remove(t.path(hash))
		if err == nil {
			revoked = append(revoked, holder)
		}
		return err
	})
	if err == nil && len(revoked) == 0 {
		err = fmt.Errorf("no token has the id or the holder %q; `ctx-lsp serve token list` shows them", idOrPerson)
	}
	return revoked, err
}

// OwnerTokenFile is where the owner's token is kept if the environment gives none.
func OwnerTokenFile(dirs config.Dirs) string { return filepath.Join(dirs.Data, "owner.token") }

func (t *Tokens) setOwner(token string) error {
	if token == "" {
		path := OwnerTokenFile(t.dirs)
		if _, err := os.Stat(path); err != nil {
			if err := atomicfile.Create(path, []byte(tokenPrefix+rand.Text()+"\n")); err != nil && !errors.Is(err, fs.ErrExist) {
				return fmt.Errorf("cannot keep the owner's token: %w; give one in CTX_LSP_TOKEN", err)
			}
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if token = strings.TrimSpace(textfile.Decode(text)); len(token) < minPublicToken {
			return fmt.Errorf("%s holds no token of %d characters or more; delete it to have one made", path, minPublicToken)
		}
	}
	t.ownerHash = hashOf(token)
	return nil
}

// holderOf compares only hashes, so its timing tells nothing of a token.
func (t *Tokens) holderOf(token string) (Holder, error) {
	if token == "" {
		return Holder{}, errors.New("a token is needed")
	}
	hash := hashOf(token)
	if hash == t.ownerHash {
		return Holder{Role: Owner}, nil
	}
	holder, err := t.read(hash)
	if err != nil {
		return Holder{}, errors.New("the token is wrong or has been revoked")
	}
	return holder, nil
}
