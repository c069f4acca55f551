package release

import (
	"time"

	"settled.k8s/module_utils/judge/manifest"
)

// RanHooks returns the Jobs and pods that the latest operation has started, and when that began.
func (d *Details) RanHooks() (items []manifest.Item, began time.Time) {
	if d.Latest == nil {
		return nil, began
	}
	for _, h := range d.Latest.RanHooks() {
		if h.awaited() {
			items = append(items, h.item(d.ObjectNamespace()))
		}
	}
	return items, d.Entries[0].GetCreationTimestamp().Time
}
