package memory

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/lexicon"
)

// name gives a memory that is about to be shared its file, and the ID that goes with it.
func (b *Bank) name(writer Writer, written *Written) error {
	m := &written.Memory
	if b.shared.files[m.ID].memory.ID != "" {
		return nil
	}
	if m.Global {
		return invalid("this is one of your global rules already (%s); forget it first to share it instead", m.ID)
	}
	if written.Repeated {
		if err := b.erase(writer, *m); err != nil {
			return err
		}
	}
	var words []string
	for _, word := range lexicon.Split(m.Text) {
		if word.Class != lexicon.Stop && len(strings.Join(words, "-"))+len(word.Text) < 48 && len(words) < 6 {
			words = append(words, word.Text)
		}
	}
	// The random end keeps two people's files apart in a merge.
	stem := m.Time.Format(time.DateOnly) + "-" + cmp.Or(strings.Join(words, "-"), "decision") + "-" + m.ID[:4]
	m.File, m.MissingFile = path.Join(SharedFolder, stem+".md"), ""
	previous := m.ID
	m.ID = sharedID(m.File)
	older, err := b.load(writer, m.Replaces...)
	older = slices.DeleteFunc(older, func(old Memory) bool { return old.ReplacedBy != previous })
	for i := range older {
		older[i].ReplacedBy = m.ID
	}
	if err != nil {
		return err
	}
	return b.save(writer, older...)
}

// publish writes a memory's file. The files that it replaces stay as they are,
// so that two branches never edit the same one.
func (b *Bank) publish(m Memory) error {
	var replaces []string
	for _, id := range m.Replaces {
		if older := b.shared.files[id].memory; older.ID != "" {
			replaces = append(replaces, path.Base(older.File))
		}
	}
	if existing := b.shared.files[m.ID].memory; existing.ID != "" && len(existing.Replaces) == len(replaces) {
		return nil
	}
	content, err := formatShared(m, replaces)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(b.options.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	if err = root.MkdirAll(SharedFolder, 0o777); err == nil {
		if err = root.WriteFile(m.File+".tmp", content, 0o666); err == nil {
			err = root.Rename(m.File+".tmp", m.File)
		}
	}
	if err != nil {
		_ = root.Remove(m.File + ".tmp") // It may never have been made.
		return fmt.Errorf("cannot share the decision: %w", err)
	}
	return nil
}

// withdraw deletes a memory's file, if it has one here.
func (b *Bank) withdraw(m Memory) error {
	file := b.shared.files[m.ID].memory.File
	if file == "" {
		return nil
	}
	root, err := os.OpenRoot(b.options.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.Remove(file)
}
