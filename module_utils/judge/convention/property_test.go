package convention_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"settled.k8s/module_utils/model/verdict"
)

// maker makes up values of any shape from its keys and scalars.
type maker struct {
	*rand.Rand
	keys    []string
	scalars []any
}

func (m maker) value(depth int) any {
	switch shape := m.IntN(4); {
	case depth > 0 && shape == 0:
		return m.fields(depth - 1)
	case depth > 0 && shape == 1:
		list := make([]any, m.IntN(4))
		for i := range list {
			list[i] = m.value(depth - 1)
		}
		return list
	}
	return m.scalars[m.IntN(len(m.scalars))]
}

func (m maker) fields(depth int) map[string]any {
	fields := map[string]any{}
	for range m.IntN(6) {
		fields[m.keys[m.IntN(len(m.keys))]] = m.value(depth)
	}
	return fields
}

var (
	junkKeys    = []string{"", "_", "zork", "ÉÜ", "xYZz", "9"}
	junkScalars = []any{nil, "", " ", "Zork", "\xff\x00", "%s%n", strings.Repeat("É", 999), int64(-1), 1e300, math.NaN()}
	realKeys    = strings.Fields(`conditions conditions type status reason message phase state health ready replicas
		readyReplicas desiredReplicas observedGeneration error lastError version currentVersion desiredVersion paused`)
	realScalars = []any{true, false, "True", "False", "Ready", "Failed", "Stalled", "Pending", "1/2", "1.2", int64(1), int64(3)}
)

func TestAnyShapeGetsOneAnswer(t *testing.T) {
	m := maker{rand.New(rand.NewPCG(1, 2)), append(realKeys, junkKeys...), append(realScalars, junkScalars...)}
	o := widget(t, "", "")
	for i := range 5000 {
		o.Object["spec"], o.Object["status"] = m.value(2), m.fields(4)
		if i%10 == 0 {
			o.Object["status"] = m.value(2)
		}
		first, second := judge(o), judge(o)
		if first.Text() == "" || first.Err != nil || first.Text() != second.Text() || first.Reason != second.Reason {
			t.Fatalf("got %q (%v), then %q, for %v", first.Text(), first.Err, second.Text(), o.Object)
		}
	}
}

func TestGarbageMakesNothingBetter(t *testing.T) {
	m := maker{keys: append(junkKeys, "type", "status", "phase"), scalars: junkScalars}
	for name, rows := range tables {
		if name == onlyBegun {
			continue
		}
		for _, r := range rows {
			// The tables come in any order, and each row must get the same garbage.
			m.Rand = rand.New(rand.NewPCG(uint64(len(r.status)), 4))
			for range 40 {
				o := widget(t, r.spec, r.status)
				litter(m, o.Object["status"].(map[string]any))
				v := judge(o)
				if (word(v) == "ready" && r.want != "ready") || (v.State == verdict.Ready && r.want != "ready" && r.want != "exists") {
					t.Fatalf("status {%s} is %s, but with garbage %s: %v", r.status, r.want, word(v), o.Object["status"])
				}
			}
		}
	}
}

// litter adds garbage to a status: under keys that it lacks, and among its conditions.
func litter(m maker, status map[string]any) {
	for _, key := range append(realKeys, junkKeys...) {
		if status[key] == nil && m.IntN(4) == 0 {
			status[key] = m.value(2)
		}
	}
	list, isList := status["conditions"].([]any)
	if !isList {
		return
	}
	for _, each := range list {
		condition, _ := each.(map[string]any)
		if condition["status"] != nil && m.IntN(2) == 0 {
			list = append(list, map[string]any{"type": condition["type"], "status": m.value(1)})
		}
	}
	status["conditions"] = append(list, m.value(2), m.fields(1))
}
