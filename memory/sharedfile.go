package memory

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/ctx-lsp/ctx-lsp/memory/internal/markdown"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/speech"
)

// sharedVersion grows only when an older release would misread a file.
const sharedVersion = 1

const maxSharedLookalikes = 8

// frontMatter heads a shared decision. A file written by hand needs none of it.
type frontMatter struct {
	Version int    `yaml:"version"`
	Kind    Kind   `yaml:"kind"`
	Status  Status `yaml:"status,omitempty"`
	Date    string `yaml:"date"`
	Author  string `yaml:"author,omitempty"`
	// About holds paths, each with #symbol if it has one.
	About []string `yaml:"about,omitempty"`
	// Replaces holds the names of other files in the folder.
	Replaces []string `yaml:"replaces,omitempty"`
	// Fingerprints, by the places in About, let a clone follow code that it never saw under that name.
	Fingerprints map[string]fingerprint `yaml:"fingerprints,omitempty"`
}

// fingerprint is what an [Anchor] knew of its code when the decision was shared.
type fingerprint struct {
	Hash       uint64   `yaml:"hash"`
	Sketch     string   `yaml:"sketch"` // in base64
	Lookalikes []string `yaml:"lookalikes,omitempty"`
}

func formatShared(m Memory, replaces []string) ([]byte, error) {
	front := frontMatter{Version: sharedVersion, Kind: m.Kind, Date: m.Time.Format(time.DateOnly), Author: m.Author, Replaces: replaces}
	front.Fingerprints = map[string]fingerprint{}
	for _, anchor := range m.Anchors {
		front.About = append(front.About, anchor.String())
		// Among many lookalikes, a clone could not tell which one the code became.
		if anchor.Sketch != nil && len(anchor.Lookalikes) <= maxSharedLookalikes {
			front.Fingerprints[anchor.String()] = fingerprint{anchor.Hash, base64.StdEncoding.EncodeToString(anchor.Sketch), anchor.Lookalikes}
		}
	}
	head, err := yaml.Marshal(front)
	if err != nil {
		return nil, err
	}
	content := fmt.Appendf(nil, "---\n%s---\n\n%s\n", head, m.Text)
	if _, err := parseShared(m.File, content, m.Time); err != nil {
		return nil, invalid("this cannot be shared, since its file would be skipped: %v", err)
	}
	return content, nil
}

func parseShared(file string, content []byte, modified time.Time) (Memory, error) {
	head, body, err := markdown.Split(content)
	if err != nil {
		return Memory{}, err
	}
	var front frontMatter
	if err := yaml.Unmarshal([]byte(head), &front); err != nil {
		return Memory{}, err
	}
	switch {
	case front.Version > sharedVersion:
		return Memory{}, errors.New("a newer ctx-lsp wrote it; upgrade to read it")
	case strings.Contains("\n"+body, "\n<<<<<<< "):
		return Memory{}, errors.New("it has an unresolved merge conflict")
	}
	if err := front.Status.check(); err != nil {
		return Memory{}, err
	}
	m := Memory{
		ID: sharedID(file), Text: body, Kind: cmp.Or(front.Kind, Decision), Status: cmp.Or(front.Status, Active), Priority: High,
		Confidence: 0.9, Time: modified.UTC().Truncate(time.Second), Author: front.Author, Source: Repository, File: file,
	}
	m.RetiredByFile = m.class() == classRetired
	if front.Date != "" {
		if m.Time, err = parseDate(front.Date); err != nil {
			return Memory{}, err
		}
	}
	if err := m.clean(); err != nil {
		return Memory{}, err
	}
	m.Reason, m.Alternatives = speech.Reason(m.Text), speech.Alternatives(m.Text)
	for _, older := range front.Replaces {
		m.Replaces = append(m.Replaces, sharedID(older))
	}
	for _, place := range front.About[:min(len(front.About), maxAnchors)] {
		if path, symbol, _ := strings.Cut(cleanText(place), "#"); fs.ValidPath(path) {
			m.Anchors = append(m.Anchors, front.Fingerprints[place].anchor(path, symbol))
		}
	}
	return m, nil
}

// anchor ignores a damaged fingerprint; the code is then taken as it is found.
func (f fingerprint) anchor(path, symbol string) Anchor {
	sketch, err := base64.StdEncoding.DecodeString(f.Sketch)
	if err != nil || len(sketch) != sketchSize {
		return Anchor{Path: path, Symbol: symbol}
	}
	return Anchor{Path: path, Symbol: symbol, Hash: f.Hash, Sketch: sketch, Lookalikes: f.Lookalikes}
}
