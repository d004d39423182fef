package intake

import (
	"fmt"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// requestsPerMinute is far above any real use. It stops a client that is caught in a loop.
const requestsPerMinute = 100_000

// ErrTooOften refuses a request beyond the limit of a [Pace].
var ErrTooOften = fmt.Errorf("this token is past its limit of %d requests a minute; slow down", requestsPerMinute)

// A Pace limits how often each sender may ask. It is safe for concurrent use.
type Pace struct{ limiters sync.Map }

// Admit counts a request of a sender whose token has been checked, as each takes memory.
func (p *Pace) Admit(sender string) error {
	limiter, known := p.limiters.Load(sender)
	if !known {
		limiter, _ = p.limiters.LoadOrStore(sender, rate.NewLimiter(rate.Every(time.Minute/requestsPerMinute), requestsPerMinute))
	}
	if !limiter.(*rate.Limiter).Allow() {
		return ErrTooOften
	}
	return nil
}
