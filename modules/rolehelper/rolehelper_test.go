package rolehelper

import (
	"encoding/json"
	"os"
	"reflect"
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

func TestMergeKeepsHelmsOrderAndTypes(t *testing.T) {
	first, second := "hosts: [{name: a, tls: true}, {name: b}]\nold: {a: 1}\nkept: {a: 1}", "kept: {b: 2000000}\nwins: file"
	got, err := merge(mergeRequest{
		Files:  []valuesFile{{"1.yml", &first}, {"2.yml", &second}},
		Values: map[string]any{"wins": "values", "kept": map[string]any{"c": "y"}},
		Set: []setValue{
			{"tag=1234e56,order=string", "string"}, {"order=1,hosts[0].name=c,on=true,gone=null", "raw"},
			{`old={"b": 2},order="json"`, "json"}, {`a\.b.build=20240101,db.password=73737373`, "raw"}, {"note=/tmp/note", "file"},
		},
	})
	var values, want any
	_ = yaml.Unmarshal([]byte(got.Text), &values)
	_ = yaml.Unmarshal([]byte(`{hosts: [{name: c, tls: true}, {name: b}], old: {b: 2}, kept: {a: 1, b: 2000000, c: "y"}, wins: values,
  tag: "1234e56", order: string, "on": true, gone: null, a.b: {build: 20240101}, db: {password: "73737373"}}`), &want)
	if err != nil || want == nil || !reflect.DeepEqual(values, want) || len(got.Files) > 0 {
		t.Errorf("%v: %+v", err, got)
	}
	left := []setValue{{"note=/tmp/note", "file"}, {`'a\.b.build=20240101'`, "raw"}}
	if !reflect.DeepEqual(got.Set, left) || !reflect.DeepEqual(got.SetFiles, []string{"/tmp/note"}) {
		t.Errorf("for the command line: %v, %v", got.Set, got.SetFiles)
	}
}

func TestMergeLeavesAURLToHelm(t *testing.T) {
	got, err := merge(mergeRequest{Files: []valuesFile{{Path: "https://x.test/v.yml"}}, Set: []setValue{{"a=b", "raw"}}})
	if err != nil || got.Text != "a: b\n" || len(got.Files) != 1 {
		t.Errorf("%v: %+v", err, got)
	}
}

func TestErrorsNameTheCauseAndNoValue(t *testing.T) {
	for request, want := range map[string]string{
		`{"set_values": [{"value": "password=a,hunter2", "value_type": "raw"}]}`:                                         "has no value",
		`{"set_values": [{"value": "password=a,b[hunter2]=1", "value_type": "raw"}]}`:                                    "parsing index",
		`{"set_values": [{"value": "password=hunter2", "value_type": "json"}]}`:                                          "not KEY=JSON",
		`{"set_values": [{"value": "a=b", "value_type": "hunter2"}]}`:                                                    "value_type",
		`{"set_values": [{"value": "a[0]=b", "value_type": "raw"}], "files": [{"path": "https://me:hunter2@x.test/v"}]}`: "x.test/v cannot be read",
		`{"values": hunter2}`: "not the JSON object",
	} {
		var out strings.Builder
		status := Named("_merge_values").Run(strings.NewReader(request), &out)
		if status == 0 || !strings.Contains(out.String(), want) || strings.Contains(out.String(), "hunter2") {
			t.Errorf("%s: %s", request, out.String())
		}
	}
}
