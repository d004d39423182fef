package memory

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/terms"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/search"
	"github.com/ctx-lsp/ctx-lsp/memory/internal/speech"
)

const (
	mentionsKey = "mentions"
	maxMentions = 100
	mentionLife = 7 * 24 * time.Hour
	// One shared word makes a topic only among this many messages in a row.
	closeMentions = 6
	maxTopicBytes = 300
)

// A mention is what is kept of a message to notice that its topic recurs:
// hashes, and none of its text.
type mention struct {
	Gist     uint64   `json:"gist"`
	Session  uint32   `json:"session"`
	Time     int64    `json:"time"`
	Subjects []uint32 `json:"subjects"`
	// Order marks a mere request for work. Three of those make no topic.
	Order bool `json:"order,omitempty"`
	// Memory is the one that already covers the topic.
	Memory string `json:"memory,omitempty"`
}

// noteTopic counts a message towards its topic, and stores the topic at its
// third mention. stored is what the message has already given.
func (b *Bank) noteTopic(ctx context.Context, event Event, text string, stored []Written) []Written {
	text = cleanText(speech.Clip(speech.Join(speech.Paragraphs(text)), 4*maxTopicBytes))
	subjects := search.Subjects(text)
	if len(subjects) == 0 {
		return nil
	}
	this := mention{Gist: gistOf(text), Session: uint32(search.Hash(event.Session)), Time: b.now().Unix()}
	this.Order = !slices.ContainsFunc(speech.Sentences(text), func(sentence string) bool { return !speech.IsRequest(sentence) })
	for _, subject := range subjects {
		this.Subjects = append(this.Subjects, subject.Key)
	}
	var written []Written
	// Most messages end here, with no need of the index or of the disk.
	err := b.store.TryUpdate(ctx, func(writer Writer) error {
		mentions, err := b.mentions(writer)
		if err != nil || slices.ContainsFunc(mentions, func(m mention) bool { return m.Gist == this.Gist }) {
			return err
		}
		topic := findTopic(mentions, this, subjects)
		if len(stored) > 0 {
			this.Memory = stored[0].Memory.ID
		}
		if topic.count > 2 && topic.discussed {
			err = b.refreshed(func(writer Writer) (err error) {
				written, err = b.recordTopic(writer, topic, event, text, &this)
				return err
			})(writer)
		}
		if err != nil {
			return err
		}
		data, err := json.Marshal(append(mentions[max(0, len(mentions)+1-maxMentions):], this))
		if err != nil {
			return err
		}
		return writer.SetValue(b.project, mentionsKey, data)
	})
	if err != nil {
		return nil // One mention less only delays a topic.
	}
	return written
}

func (b *Bank) mentions(reader Reader) ([]mention, error) {
	values, err := reader.Values(b.project, mentionsKey)
	var mentions []mention
	if json.Unmarshal(values[mentionsKey], &mentions) != nil {
		return nil, err
	}
	oldest := b.now().Add(-mentionLife).Unix()
	return slices.DeleteFunc(mentions, func(m mention) bool { return m.Time < oldest }), err
}

type topic struct {
	subjects  []search.Subject
	count     int    // its mentions, this one included
	discussed bool   // in more than requests for work
	memory    string // the latest that covers it
}

func (t topic) weight() (weight float64) {
	for _, subject := range t.subjects {
		weight += subject.Weight
	}
	return weight
}

// findTopic returns the most that this has in common with any two earlier mentions.
func findTopic(mentions []mention, this mention, subjects []search.Subject) topic {
	shared := func(subjects []search.Subject, m mention) []search.Subject {
		return slices.DeleteFunc(slices.Clone(subjects), func(s search.Subject) bool { return !slices.Contains(m.Subjects, s.Key) })
	}
	var best topic
	for i, first := range mentions {
		common := shared(subjects, first)
		if len(common) == 0 {
			continue
		}
		for _, second := range mentions[i+1:] {
			found := topic{subjects: shared(common, second)}
			inARow := len(mentions)-i < closeMentions && first.Session == this.Session && second.Session == this.Session
			if weight := found.weight(); weight > best.weight() && (weight >= 2 || weight >= 1 && inARow) {
				best = found
			}
		}
	}
	best.count, best.discussed = 1, !this.Order
	for _, m := range mentions {
		if len(best.subjects) > 0 && len(shared(best.subjects, m)) == len(best.subjects) {
			best.discussed = best.discussed || !m.Order
			if best.count++; m.Memory != "" {
				best.memory = m.Memory
			}
		}
	}
	return best
}

// recordTopic writes the topic's one memory, or brings it up to date.
func (b *Bank) recordTopic(writer Writer, t topic, event Event, text string, this *mention) ([]Written, error) {
	existing, err := b.load(writer, t.memory)
	if err != nil {
		return nil, err
	}
	open := len(existing) == 1 && existing[0].Kind == Topic && existing[0].Status == Active
	if this.Memory != "" {
		if !open {
			return nil, nil
		}
		existing[0].Status, existing[0].ReplacedBy = Superseded, this.Memory // The talk has ended in a decision.
		return nil, b.save(writer, existing[0])
	}
	this.Memory = t.memory
	summary, concluded := t.summarize(text)
	if t.memory != "" && (!open || !concluded) {
		return nil, nil
	}
	m := Memory{ID: idOf(rand.Uint64()), Kind: Topic, Status: Active, Priority: Medium, Confidence: 0.6, Source: Person}
	if open {
		m = existing[0]
	}
	m.Text, m.Time, m.Session, m.Author = summary, b.now(), event.Session, event.Author
	if err := m.clean(); err != nil {
		return nil, err
	}
	this.Memory = m.ID
	return []Written{{Memory: m, Repeated: open}}, b.save(writer, m)
}

// summarize names the topic and says where it stands.
func (t topic) summarize(text string) (summary string, concluded bool) {
	said := slices.DeleteFunc(speech.Sentences(text), func(sentence string) bool { return speech.IsQuestion(sentence) || speech.IsRequest(sentence) })
	var labels []string
	for _, subject := range t.subjects[:min(len(t.subjects), 4)] {
		labels = append(labels, subject.Label)
	}
	formats := [2]string{"%s came up %d times. Where it stands: %s", "%s came up %d times. Still open: %s"}
	if slices.ContainsFunc(slices.Collect(terms.Words(text)), terms.IsCJK) {
		formats = [2]string{"%s：已提到 %d 次。目前结论：%s", "%s：已提到 %d 次。尚无结论：%s"}
	}
	name := strings.Join(labels, " ")
	if len(said) == 0 {
		return fmt.Sprintf(formats[1], name, t.count, speech.Clip(text, maxTopicBytes)), false
	}
	return fmt.Sprintf(formats[0], name, t.count, speech.Clip(speech.Join(said), maxTopicBytes)), true
}
