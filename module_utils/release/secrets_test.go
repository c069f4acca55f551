package release

import (
	"slices"
	"testing"
)

func TestPrivateValues(t *testing.T) {
	values := map[string]any{"db": map[string]any{"password": "swordfish", "url": "db.internal:5432"}, "mode": "enabled", "nameOverride": "my-own-release"}
	got := privateValues(values, &Record{Name: "my-own-release"}, nil)
	for value, private := range map[string]bool{"swordfish": true, "c3dvcmRmaXNo": true, "db.internal:5432": true, "enabled": false, "my-own-release": false} {
		if slices.Contains(got, value) != private {
			t.Errorf("%s: private is not %v", value, private)
		}
	}
}
