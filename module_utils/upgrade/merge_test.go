package upgrade

import (
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"settled.k8s/module_utils/text/redact"
)

func TestMergeKeepsHelmsOrderAndTypes(t *testing.T) {
	first, second := "hosts: [{name: a, tls: true}, {name: b}]\nold: {a: 1}\nkept: {a: 1}", "kept: {b: 2000000}\nwins: file"
	got, err := merge(givenValues{
		Files:  []valuesFile{{"1.yml", &first}, {"2.yml", &second}},
		Values: map[string]any{"wins": "values", "kept": map[string]any{"c": "y"}},
		Set: []SetValue{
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
	left := []SetValue{{"note=/tmp/note", "file"}, {`a\.b.build=20240101`, "raw"}}
	if !reflect.DeepEqual(got.Set, left) || !reflect.DeepEqual(got.SetFiles, []string{"/tmp/note"}) {
		t.Errorf("for the command line: %v, %v", got.Set, got.SetFiles)
	}
}

func TestMergeLeavesAURLToHelm(t *testing.T) {
	got, err := merge(givenValues{Files: []valuesFile{{Path: "https://x.test/v.yml"}}, Set: []SetValue{{"a=b", "raw"}}})
	if err != nil || got.Text != "a: b\n" || len(got.Files) != 1 {
		t.Errorf("%v: %+v", err, got)
	}
}

func TestErrorsNameTheCauseAndNoValue(t *testing.T) {
	for entry, want := range map[SetValue]string{
		{"password=a,hunter2", "raw"}: "has no value", {"password=a,b[hunter2]=1", "raw"}: "parsing index",
		{"password=hunter2", "json"}: "not KEY=JSON", {"a=b", "hunter2"}: "value_type",
		{"a[0]=b", "raw"}: "x.test/v cannot be read",
	} {
		given := givenValues{Set: []SetValue{entry}}
		if entry.Value == "a[0]=b" {
			given.Files = []valuesFile{{Path: "https://me:hunter2@x.test/v"}}
		}
		_, err := merge(given)
		if err == nil {
			t.Fatalf("%v is taken", entry)
		}
		if got := new(redact.Secrets).Scrub(err.Error()); !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%v: %s", entry, got)
		}
	}
}
