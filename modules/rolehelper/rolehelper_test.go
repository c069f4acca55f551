package rolehelper

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

func TestMaskCases(t *testing.T) {
	data, err := os.ReadFile("testdata/mask-cases.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases [][2]any
	if err := json.Unmarshal(data, &cases); err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{
		"template: bad credential ********", "template: weak password ********", "template: weak password ********",
		"patch: ********", "bad value ********...",
		"mode production is unknown", "toleration dedicated is invalid", "user admin is unknown",
	} {
		file, _ := yaml.Marshal(cases[i][0])
		for _, source := range []any{cases[i][0], string(file)} {
			if got, _ := mask(maskRequest{Text: cases[i][1].(string), Sources: []any{source}}); got.Text != want {
				t.Errorf("%v: got %q, want %q", source, got.Text, want)
			}
		}
	}
}

func TestABrokenFileIsMaskedByLine(t *testing.T) {
	got, _ := mask(maskRequest{Text: "swordfish on fast-ssd", Sources: []any{"class: fast-ssd\npassword: \"swordfish\n"}})
	if got.Text != "******** on fast-ssd" {
		t.Error(got.Text)
	}
}

func TestABadRequestIsNotQuoted(t *testing.T) {
	var out strings.Builder
	status := Named("_mask_values").Run(strings.NewReader(`{"text": hunter2}`), &out)
	if status == 0 || !strings.Contains(out.String(), "not the JSON object") || strings.Contains(out.String(), "hunter2") {
		t.Error(out.String())
	}
}
