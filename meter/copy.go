package meter

import (
	"context"
	"maps"
	"slices"
	"time"
)

// Copied counts the requests that [Copy] found.
type Copied struct {
	Added int `json:"added"`
	// Present were there already, and still count once.
	Present int `json:"present"`
}

// copyBatch is small enough for other writers to get a turn within a second.
const copyBatch = 10_000

// Copy adds one ledger's requests and session tags to another. Repeating it,
// also after it was cut short, counts nothing twice. Holds, raises and alerts
// belong to the first ledger's budgets, and stay behind.
func Copy(ctx context.Context, to, from Ledger) (copied Copied, err error) {
	err = from.View(ctx, func(source Tx) error {
		tags, err := source.Entries(featureEntries)
		if err != nil {
			return err
		}
		if err := to.Update(ctx, func(tx Tx) error { return addTags(tx, tags) }); err != nil {
			return err
		}
		c := copier{to: to, twins: map[Usage][]Record{}, present: map[RequestID]bool{}}
		if err := c.findTwins(ctx, source); err != nil {
			return err
		}
		var batch []Record
		var saveErr error
		err = source.Scan(beginning(), end(), func(r *Record) {
			if saveErr != nil {
				return
			}
			if batch = append(batch, *r); len(batch) == copyBatch {
				saveErr, batch = c.save(ctx, batch, &copied), batch[:0]
			}
		})
		switch {
		case saveErr != nil:
			return saveErr
		case err != nil:
			return err
		}
		return c.save(ctx, batch, &copied)
	})
	return copied, err
}

func addTags(tx Tx, tags map[string][]byte) error {
	present, err := tx.Entries(featureEntries)
	if err != nil {
		return err
	}
	maps.DeleteFunc(tags, func(session string, _ []byte) bool { return present[session] != nil })
	return tx.SetEntries(featureEntries, tags)
}

type copier struct {
	to Ledger
	// twins are the destination's records that may be one of the source's under
	// another ID: it has read the same logs, but never saw the proxy's records.
	twins map[Usage][]Record
	// present are those that it has under their own IDs, which need no twin.
	present map[RequestID]bool
}

func hasTwins(r *Record) bool { return r.Source == Direct && r.Basis == Measured }

func (c *copier) findTwins(ctx context.Context, source Tx) error {
	own, direct := map[RequestID]bool{}, map[Usage]bool{}
	first, last := end(), beginning()
	err := source.Scan(beginning(), end(), func(r *Record) {
		if own[r.ID] = true; hasTwins(r) {
			direct[r.Usage] = true
			if r.Time.Before(first) {
				first = r.Time
			}
			if r.Time.After(last) {
				last = r.Time
			}
		}
	})
	if err != nil || len(direct) == 0 {
		return err
	}
	return c.to.View(ctx, func(tx Tx) error {
		return tx.Scan(first.Add(-time.Minute), last.Add(twinWindow), func(r *Record) {
			if own[r.ID] {
				c.present[r.ID] = true
			} else if direct[r.Usage] {
				c.twins[r.Usage] = append(c.twins[r.Usage], *r)
			}
		})
	})
}

// adoptTwin gives a direct record the ID that the destination knows it by.
func (c *copier) adoptTwin(r *Record) {
	twins := c.twins[r.Usage]
	// An earlier copy has made the twin a direct record, of the same moment.
	i := slices.IndexFunc(twins, func(t Record) bool {
		return t.Source == Direct && t.Time.Equal(r.Time) && t.Person == r.Person && t.Feature == r.Feature
	})
	if i < 0 {
		i = slices.IndexFunc(twins, func(t Record) bool {
			lag := t.Time.Sub(r.Time)
			return t.Source != Direct && lag > -time.Minute && lag < twinWindow && (r.Agent == "" || r.Agent == t.Agent)
		})
	}
	if i >= 0 {
		r.ID = twins[i].ID
		c.twins[r.Usage] = slices.Delete(twins, i, i+1)
	}
}

func (c *copier) save(ctx context.Context, batch []Record, copied *Copied) error {
	for i := range batch {
		if r := &batch[i]; hasTwins(r) && !c.present[r.ID] {
			c.adoptTwin(r)
		}
	}
	present := 0
	err := c.to.Update(ctx, func(tx Tx) error {
		return tx.Save(batch, func(stored, incoming Record) Record {
			present++
			return mergeImported(stored, incoming)
		})
	})
	if err == nil {
		copied.Added, copied.Present = copied.Added+len(batch)-present, copied.Present+present
	}
	return err
}
