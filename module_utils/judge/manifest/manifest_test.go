package manifest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

const (
	web = `{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}}`
	db  = `{"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": "db"}}`
)

func TestEveryFormOfADefinition(t *testing.T) {
	decoded := func(data string) (value any) {
		if err := json.Unmarshal([]byte(data), &value); err != nil {
			t.Fatal(err)
		}
		return value
	}
	for name, definition := range map[string]any{
		"YAML with empty documents": "---\n# nothing\n---\nkind: Deployment\r\nmetadata:\r\n  name: web\r\n---\n\n---\nkind: StatefulSet\nmetadata: {name: db}\n...\n",
		"a chart from a registry":   "Pulled: example.test/shop:1\nDigest: sha256:0a\n---\n" + web + "\n---\n" + db,
		"a stream of JSON":          "\t" + web + "\n" + db,
		"a List":                    `{"kind": "List", "items": [` + web + "," + db + "]}",
		"a list of dicts and text":  []any{decoded(web), db},
		"a registered result":       decoded(`{"changed": true, "result": {"results": [{"result": ` + web + `}, {"result": ` + db + `}]}}`),
		"a processed Template":      decoded(`{"result": {"kind": "Template", "objects": []}, "resources": [` + web + "," + db + `]}`),
		"a registered loop":         decoded(`{"results": [{"result": ` + web + `}, {"skipped": true}, {"method": "delete", "result": ` + web + `}, {"resources": [` + db + `]}]}`),
	} {
		items, err := From(definition, false)
		if err != nil || len(items) != 2 || items[0].Name != "web" ||
			items[1].Kind.Name != "StatefulSet" {
			t.Errorf("%s: got %v, %v", name, items, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for data, want := range map[string]string{
		"kind: A\nmetadata: {name: a}\nkind: B\nmetadata: {name: b}": "is a --- line missing",
		"kind: Job\nmetadata: {generateName: a-}":                    "generateName",
		"metadata: {name: a}":                                        "document 1 has no kind",
		"kind: A\nmetadata:\n\tname: a":                              "Line 3 has a tab",
		"kind:\u00a0A\nmetadata: {}":                                 "Line 1 has a no-break space",
		"manifest.yml":                                               "belongs in src",
		web + "\n---\nkind: [":                                       "document 2",
		"kind: Secret\ndata: {key: *hunter2}":                        "unknown anchor",
		`{"failed": true}`:                                           "a task that failed",
		bomb:                                                         "aliases repeat",
		"a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300): "limit of 200 levels",
		strings.Repeat(" ", MaxBytes+1):                             "limit of 16 MiB",
		strings.Repeat(web, MaxObjects+1):                           "limit of 20000 objects",
	} {
		if _, err := Parse([]byte(data)); err == nil || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.40q: got %v, want %s", data, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(web + db)
	f.Add("kind: List\nitems:\n- kind: Pod\n  metadata: &m {name: a}\n  spec: {containers: [*m]}\n")
	f.Fuzz(func(t *testing.T, data string) {
		items, _ := Parse([]byte(data))
		for _, item := range items {
			if item.Name+item.GenerateName == "" || item.Kind.Name == "" {
				t.Errorf("an item without a name or a kind: %v", item)
			}
		}
	})
}
