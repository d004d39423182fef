package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	"go.yaml.in/yaml/v3"

	"github.com/ctx-lsp/ctx-lsp/internal/atomicfile"
	"github.com/ctx-lsp/ctx-lsp/internal/textfile"
)

// SetUserValue sets the setting at key in the user's file, or removes it if value
// is empty. Other settings and comments stay, and a result that would not load is not written.
func SetUserValue(dirs Dirs, key []string, value string) error {
	if err := os.MkdirAll(dirs.Config, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dirs.Config, ".lock"))
	defer lock.Close()
	if err := lock.Lock(); err != nil {
		return err
	}
	path := dirs.UserFile()
	before, err := readFile(os.DirFS(dirs.Config), path)
	if err != nil {
		return err
	}
	after, err := withValue(textfile.Decode(before), key, value)
	if err != nil {
		return fmt.Errorf("cannot edit %s: %w", path, err)
	}
	if err := decode(path, after, Default()); err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // The file may be a link into a repository of dotfiles.
	}
	return atomicfile.WriteDurable(path, after)
}

func withValue(text string, key []string, value string) ([]byte, error) {
	var out bytes.Buffer
	var document yaml.Node
	// The library doubles the line ends within comments of a CRLF file.
	source := bytes.ReplaceAll([]byte(text), []byte("\r\n"), []byte("\n"))
	decoder := yaml.NewDecoder(bytes.NewReader(source))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		if out.Write(source); len(source) > 0 && !bytes.HasSuffix(source, []byte("\n")) { // It holds only comments.
			out.WriteByte('\n')
		}
		document = yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.MappingNode}}}
	} else if err != nil {
		return nil, err
	} else if !errors.Is(decoder.Decode(&yaml.Node{}), io.EOF) {
		return nil, errors.New("it holds more than one YAML document; edit it by hand")
	}
	if err := setIn(document.Content[0], key, value); err != nil {
		return nil, err
	}
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(&document), encoder.Close()); err != nil {
		return nil, err
	}
	if len(source) < len(text) {
		return bytes.ReplaceAll(out.Bytes(), []byte("\n"), []byte("\r\n")), nil
	}
	return out.Bytes(), nil
}

func setIn(node *yaml.Node, key []string, value string) error {
	if node.Kind == yaml.AliasNode || node.Anchor != "" {
		return errors.New("the setting is shared by a YAML anchor; edit it by hand")
	}
	if node.Kind == yaml.SequenceNode {
		return errors.New("a list stands in the setting's place; edit it by hand")
	}
	if len(key) == 0 {
		node.Kind, node.Tag, node.Value, node.Style = yaml.ScalarNode, "", value, 0
		return nil
	}
	if node.Kind != yaml.MappingNode || len(node.Content) == 0 {
		node.Kind, node.Tag, node.Value, node.Style = yaml.MappingNode, "", "", 0
	}
	at := 0
	for at < len(node.Content) && node.Content[at].Value != key[0] {
		at += 2
	}
	switch absent := at == len(node.Content); {
	case value == "" && absent:
		return nil
	case value == "" && len(key) == 1:
		node.Content = slices.Delete(node.Content, at, at+2)
		return nil
	case absent:
		node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key[0]}, &yaml.Node{})
	}
	return setIn(node.Content[at+1], key[1:], value)
}
