package proxy

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestRecordsOutlastALedgerThatIsDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var down atomic.Bool
		var written, warnings atomic.Int64
		write := func() error {
			if down.Load() {
				return errors.New("down")
			}
			written.Add(1)
			return nil
		}
		b := &backlog{warn: func(string) { warnings.Add(1) }}
		down.Store(true)
		for range maxBacklog {
			b.do(write)
		}
		if time.Sleep(time.Minute); b.full() == nil || warnings.Load() != 1 {
			t.Errorf("while down: full %v, %d warnings", b.full(), warnings.Load())
		}
		down.Store(false)
		if time.Sleep(2 * retryEvery); written.Load() != maxBacklog || b.full() != nil {
			t.Errorf("once up: %d written, full %v", written.Load(), b.full())
		}
		down.Store(true)
		b.do(write)
		if err := b.close(); err == nil || !strings.Contains(err.Error(), "1 request could not be recorded") {
			t.Errorf("closing while down: %v", err)
		}
	})
}
