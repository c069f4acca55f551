package release

import (
	"bytes"
	"encoding/base64"
	"strings"
	"testing"

	helmv3 "helm.sh/helm/v3/pkg/release"
)

const helm3 = `{"name": "web", "version": 2, "info": {"status": "failed", "deleted": "", "last_deployed": ""}, "hooks": [{"last_run": {"started_at": ""}}]}`

func TestDecode(t *testing.T) {
	for _, stored := range [][]byte{Pack([]byte(helm3)), base64.StdEncoding.AppendEncode(nil, []byte(helm3))} {
		if r, err := Decode(stored); err != nil || r.Version != 2 || r.Info.Status != helmv3.StatusFailed {
			t.Errorf("got %v, %v", r, err)
		}
	}
	for want, stored := range map[string][]byte{
		"not base64":          []byte("!"),
		"damaged":             Pack([]byte(helm3))[:40],
		"not the JSON":        Pack([]byte("password: hunter2")),
		"version has the":     Pack([]byte(`{"version": "hunter2"}`)),
		"no info.status":      Pack([]byte("null")),
		"limit of 32 MiB":     Pack(make([]byte, MaxRecordBytes+1)),
		"limit of 200 levels": Pack(bytes.Repeat([]byte("["), 201)),
	} {
		if _, err := Decode(stored); err == nil || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestVersions(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"2.4.1", "2.4.1"}: true, {"v2.4.1", "2.4.1"}: true, {"2.4.10", "2.4.1"}: false, {"2.4.1", ">=2.4 <3"}: true, {"2.4.1-rc.1", "2.4.1"}: false,
		{"105.0.0+up1.2.0", "105.0.0+up1.3.0"}: false, {"105.0.0+up1.2.0", "105.0.0"}: true, {"stable", "stable"}: true, {"", "1"}: false,
	} {
		if got := Satisfies(pair[0], pair[1]); got != want {
			t.Errorf("%q: got %v", pair, got)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(helm3))
	f.Add(Pack([]byte(helm3)))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, stored := range [][]byte{data, Pack(data)} {
			if r, err := Decode(stored); err == nil && r.Info.Status == "" {
				t.Errorf("accepted a record without a status: %q", data)
			}
		}
	})
}
