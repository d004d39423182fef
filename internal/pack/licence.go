package pack

import "strings"

// skipLicence moves the start of a wish past the licence that opens its file, unless the task is about that.
func (b *builder) skipLicence(w *wish) error {
	const longestLicence = 40
	if w.tier > best || w.first > longestLicence || w.inFunction || !b.snap.IsSource(w.path) {
		return nil
	}
	head, err := b.snap.Lines(w.path, 1, longestLicence)
	if lines := licenceLines(head); lines >= w.first && !mentionsLicence(b.Task) {
		w.first = lines + 1
	}
	return err
}

// licenceLines counts the lines of a text's first comment and the blank ones after it, if it is a licence.
func licenceLines(text string) (count int) {
	size, ended := 0, false
	for line := range strings.Lines(text) {
		content := strings.TrimSpace(line)
		isComment := content != "" && (content[0] == '*' || content == "#" || strings.HasPrefix(content, "# ") || strings.HasPrefix(content, "//") || strings.HasPrefix(content, "/*"))
		if content != "" && (!isComment || ended) {
			break
		}
		count, size = count+1, size+len(line)
		ended = ended || content == "" && count > 1 || strings.HasSuffix(content, "*/")
	}
	if !mentionsLicence(text[:size]) {
		return 0
	}
	return count
}

func mentionsLicence(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "copyright") || strings.Contains(text, "licensed ") || strings.Contains(text, "spdx-license")
}
