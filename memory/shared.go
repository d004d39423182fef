package memory

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/ctx-lsp/ctx-lsp/memory/internal/search"
)

// SharedFolder is where a repository keeps its shared decisions, one Markdown file each.
const SharedFolder = ".ctx-lsp/decisions"

const (
	maxSharedFiles = 2000
	maxSharedBytes = 2 * MaxTextBytes
)

// sharedFolder is what the files said when they were last read. They are the
// truth and differ by branch, so the store holds only this user's notes on them.
type sharedFolder struct {
	files map[string]sharedFile // by memory ID
	// replacedBy maps a memory to the file in force that says it replaces it.
	replacedBy map[string]string
}

type sharedFile struct {
	size     int64
	modified time.Time
	settled  bool   // it was read long enough after its last change to trust the time
	memory   Memory // zero if the file is faulty
}

// sharedID comes from the file's name, so that no file can pose as another memory.
func sharedID(file string) string { return idOf(search.Hash("shared", path.Base(file))) }

// scan reads the files that have changed, and returns the memories affected.
func (s *sharedFolder) scan(folder string, warn func(error)) (changed []string) {
	files := map[string]sharedFile{}
	if root, err := os.OpenRoot(folder); err == nil {
		defer root.Close()
		entries, err := listShared(root)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			warn(fmt.Errorf("cannot read shared decisions: %w", err))
		}
		if len(entries) > maxSharedFiles {
			warn(fmt.Errorf("only the last %d files of %s are read", maxSharedFiles, SharedFolder))
			entries = entries[len(entries)-maxSharedFiles:]
		}
		for _, entry := range entries {
			info, err := entry.Info()
			if err != nil || !info.Mode().IsRegular() || path.Ext(info.Name()) != ".md" || strings.EqualFold(info.Name(), "README.md") {
				continue
			}
			id := sharedID(info.Name())
			file := s.files[id]
			if !file.settled || file.size != info.Size() || !file.modified.Equal(info.ModTime()) {
				file, changed = readShared(root, info, warn), append(changed, id)
			}
			files[id] = file
		}
	}
	for id := range s.files {
		if _, kept := files[id]; !kept {
			changed = append(changed, id)
		}
	}
	if s.files = files; len(changed) > 0 {
		changed = append(changed, s.link()...)
	}
	return changed
}

// listShared looks before it opens, because opening a named pipe waits for a writer.
func listShared(root *os.Root) ([]fs.DirEntry, error) {
	if info, err := root.Stat(SharedFolder); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", SharedFolder)
	}
	return fs.ReadDir(root.FS(), SharedFolder)
}

// link rebuilds replacedBy, and returns the memories that were or are in it.
func (s *sharedFolder) link() (affected []string) {
	for id := range s.replacedBy {
		affected = append(affected, id)
	}
	s.replacedBy = map[string]string{}
	for id, file := range s.files {
		for _, older := range file.memory.Replaces {
			if status := file.memory.Status; (status == Active || status == Superseded) && older != id {
				s.replacedBy[older], affected = max(s.replacedBy[older], id), append(affected, older)
			}
		}
	}
	return affected
}

func readShared(root *os.Root, info fs.FileInfo, warn func(error)) sharedFile {
	file := sharedFile{size: info.Size(), modified: info.ModTime(), settled: time.Since(info.ModTime()) > 2*time.Second}
	name := path.Join(SharedFolder, info.Name())
	err := fmt.Errorf("it is larger than %d KiB", maxSharedBytes>>10)
	if info.Size() <= maxSharedBytes {
		var content []byte
		if content, err = root.ReadFile(name); err == nil {
			file.memory, err = parseShared(name, content, info.ModTime())
		}
	}
	if err != nil {
		warn(fmt.Errorf("skipped %s: %w", name, err))
	}
	return file
}

// overlay returns a memory as its file has it, with what the store adds: its
// use, where its anchors have gone, and whether this user has retired it.
func (s *sharedFolder) overlay(id string, stored Memory) (Memory, bool) {
	m := s.files[id].memory
	if m.ID == "" {
		return s.withoutFile(stored)
	}
	m.Anchors, m.Replaces = slices.Clone(m.Anchors), slices.Clone(m.Replaces)
	if stored.ID != "" {
		m.LastUsed, m.Repeats, m.Session, m.Ref, m.Source = stored.LastUsed, stored.Repeats, stored.Session, stored.Ref, stored.Source
		for _, older := range stored.Replaces {
			m.Replaces = appendNew(m.Replaces, older)
		}
		if stored.Text == m.Text {
			if m.Time = stored.Time; !mends(m.Anchors, stored.Anchors) {
				m.Anchors = stored.Anchors
			}
		}
		if m.Status == Active && stored.class() == classRetired && !stored.RetiredByFile {
			m.Status, m.ReplacedBy = stored.Status, stored.ReplacedBy
		}
	}
	if newer := s.replacedBy[id]; newer != "" && m.Status != Rejected {
		m.Status, m.ReplacedBy, m.RetiredByFile = Superseded, newer, true
	}
	return m, true
}

// mends reports whether someone has edited a file's anchors since the stored ones lost their code.
func mends(file, stored []Anchor) bool {
	isLost := func(anchor Anchor) bool { return anchor.State == Deleted }
	isNew := func(anchor Anchor) bool {
		return !slices.ContainsFunc(stored, func(known Anchor) bool { return known.key() == anchor.key() || known.Was == anchor.Name() })
	}
	return slices.ContainsFunc(stored, isLost) && slices.ContainsFunc(file, isNew)
}

// withoutFile leaves a person the decision that they shared, so that removing
// a file loses nothing, but not against the files that are here.
func (s *sharedFolder) withoutFile(m Memory) (Memory, bool) {
	if m.ID == "" || m.Source == Repository {
		return m, false
	}
	if m.File, m.MissingFile = "", cmp.Or(m.File, m.MissingFile); m.MissingFile == "" {
		return m, true
	}
	holdsHere := func(id string) bool { return s.files[id].memory.Status == Active && s.replacedBy[id] == "" }
	return m, s.replacedBy[m.ID] == "" && !slices.ContainsFunc(m.Replaces, holdsHere)
}

func (s *sharedFolder) checkConfirmable(m Memory) error {
	if newer := s.replacedBy[m.ID]; newer != "" {
		return invalid("%s replaces this decision; change that file to bring it back", s.files[newer].memory.File)
	}
	if file := s.files[m.ID].memory; file.ID != "" && file.Status != Active {
		return invalid("%s says that this decision is %s; change its status there", file.File, file.Status)
	}
	return nil
}
