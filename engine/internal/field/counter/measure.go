package counter

import (
	"errors"
	"fmt"
	"time"

	"github.com/shortlist/shortlist/engine/internal/fault"
	"github.com/shortlist/shortlist/engine/internal/wire"
)

// The limits of a definition.
const (
	MaxMeasures = 100
	// MaxSteps is the most steps in a window.
	MaxSteps = 100_000
	// shortest is the least step or half-life.
	shortest = time.Millisecond
)

// A Measure is a window or a decay, as a program defines it.
type Measure struct {
	Name    string
	IsDecay bool
	// Length is a window's, or a decay's half-life.
	Length time.Duration
	Step   time.Duration
}

// Params returns the [field.Def.Params] of a counter with some measures.
func Params(measures []Measure) string {
	var e wire.Encoder
	e.Count(len(measures))
	for _, m := range measures {
		e.Text(m.Name)
		e.Bool(m.IsDecay)
		e.Int(int64(m.Length))
		e.Int(int64(m.Step))
	}
	return string(e)
}

func parseParams(params string) ([]Measure, error) {
	d := wire.NewDecoder([]byte(params))
	var measures []Measure
	for range d.Elements {
		m := Measure{Name: d.Text()}
		m.IsDecay = d.Bool()
		m.Length = time.Duration(d.Int())
		m.Step = time.Duration(d.Int())
		if err := m.check(); err != nil {
			d.Fail(fmt.Errorf("%s: %w", fault.Quote(m.Name), err))
		}
		measures = append(measures, m)
	}
	if len(measures) == 0 {
		d.Fail(errors.New("a counter needs a Window or a Decay"))
	}
	if len(measures) > MaxMeasures {
		d.Fail(fault.Limit("%d windows and decays are more than the limit of %d", len(measures), MaxMeasures))
	}
	return measures, d.End()
}

func (m Measure) check() error {
	switch {
	case m.Length%time.Microsecond != 0 || m.Step%time.Microsecond != 0:
		return errors.New("its durations must be whole microseconds")
	case m.IsDecay && m.Length < shortest:
		return fmt.Errorf("its half-life is %s, and must be at least %s", m.Length, shortest)
	case m.IsDecay:
		return nil
	case m.Step < shortest:
		return fmt.Errorf("its step is %s, and must be at least %s", m.Step, shortest)
	case m.Length < m.Step:
		return fmt.Errorf("its length, %s, is shorter than its step, %s", m.Length, m.Step)
	case m.Length/m.Step > MaxSteps:
		return fault.Limit("its %d steps are more than the limit of %d; take a longer step", m.Length/m.Step, MaxSteps)
	}
	return nil
}
