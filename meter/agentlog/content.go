package agentlog

// block is one item of a message's content. Anthropic's and OpenAI's shapes differ only in their type names.
type block struct {
	kind, text      []byte
	id, name, input []byte // of a tool call; id also names the call that a result answers
	size            int
	failed          bool
}

// readContent appends the blocks of a content value, which may be a plain string.
func readContent(s *scanner, blocks []block) []block {
	if s.peek() != '[' {
		text := s.rawString()
		return append(blocks, block{text: text, size: len(text)})
	}
	for items := s.array(); items.next(); {
		var b block
		for o := s.object(); o.next(); {
			switch string(o.key) {
			case "type":
				b.kind = s.rawString()
			case "text", "content":
				b.text, b.size = readText(s)
			case "id", "tool_use_id":
				b.id = s.rawString()
			case "name":
				b.name = s.rawString()
			case "input":
				b.input = s.raw()
			case "is_error":
				b.failed = s.isTrue()
			case "source", "image_url", "inlineData":
				b.size = imageBytes
			}
		}
		blocks = append(blocks, b)
	}
	return blocks
}

// readText returns the start and the size of a string, or of a list of texts and images.
func readText(s *scanner) (first []byte, size int) {
	switch s.peek() {
	case '"':
		first = s.rawString()
		return first, len(first)
	case '{':
		first = s.raw()
		return first, len(first)
	}
	for items := s.array(); items.next(); {
		if s.peek() == '"' {
			size += len(s.rawString())
			continue
		}
		for o := s.object(); o.next(); {
			switch string(o.key) {
			case "text":
				text := s.rawString()
				if size += len(text); first == nil {
					first = text
				}
			case "source", "image_url", "inlineData":
				size += imageBytes
			case "functionResponse":
				size += len(s.raw())
			}
		}
	}
	return first, size
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}
