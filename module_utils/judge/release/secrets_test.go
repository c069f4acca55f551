package release

import (
	"encoding/json"
	"strings"
	"testing"

	helmv3 "helm.sh/helm/v3/pkg/release"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"settled.k8s/module_utils/text/redact"
)

func recordWithSecrets(t *testing.T) *Record {
	t.Helper()
	values := func(document string) map[string]any {
		var parsed map[string]any
		if err := yaml.Unmarshal([]byte(document), &parsed, func(d *json.Decoder) *json.Decoder { d.UseNumber(); return d }); err != nil {
			t.Fatal(err)
		}
		return parsed
	}
	r := &Record{Name: "my-own-release", Namespace: "shop"}
	r.Config = values(`{db: {password: swordfish, url: "db.internal:5432", existingSecret: db-login}, mode: enabled,
  nameOverride: my-own-release, image: example/web, dsn: "pg://me:in%2Furl@db/"}`)
	r.Chart.Values = values(`
adminPassword: changeme
auth: {existingSecretKey: password, username: postgres, secretKeys: {admin: admin-password}}
passwords: {alice: wonderland}
pinToken: 73737373
port: 8080
env: [{name: API_TOKEN, value: paired}, {name: LEVEL, value: debug-all}]
tolerations: [{key: node-role.kubernetes.io/master}]
keycloak: {realm: master-realm}`)
	r.Manifest = `---
# Source: a.yaml
kind: Secret
metadata: {name: own}
data: {a: ZnJvbWRhdGE=}
stringData:
  app.ini: |
    [db]
    password = infile
---
kind: Pod
metadata: {name: web}
spec: {containers: [{name: app, image: "example/web:1"}]}
`
	r.Hooks = []Hook{{helmv3.Hook{Manifest: "kind: 'Secret'\nmetadata: {name: hooked, namespace: other}\nstringData: {a: fromhook}"}}}
	return r
}

func TestMask(t *testing.T) {
	var secrets redact.Secrets
	recordWithSecrets(t).Mask(&secrets)
	const private = `swordfish c3dvcmRmaXNo in/url changeme wonderland 73737373 7.3737373e+07 paired
		fromdata ZnJvbWRhdGE= infile fromhook`
	for value := range strings.FieldsSeq(private) {
		if got := secrets.Scrub(value); got != redact.Mask {
			t.Errorf("%s: got %s", value, got)
		}
	}
	const public = `db.internal:5432 enabled my-own-release example/web:1 db-login password postgres admin-password 8080 debug-all
		node-role.kubernetes.io/master master-realm API_TOKEN`
	if got := secrets.Scrub(public); got != public {
		t.Errorf("got %s", got)
	}
}

func TestLiveSecrets(t *testing.T) {
	d := &Details{Latest: recordWithSecrets(t)}
	var names []string
	for _, q := range d.SecretSources() {
		names = append(names, q.Namespace+"/"+q.Name)
	}
	if got := strings.Join(names, " "); got != "shop/own other/hooked" {
		t.Errorf("got %s", got)
	}
	var secrets redact.Secrets
	d.MaskSource(&secrets, &corev1.Secret{Data: map[string][]byte{"a": []byte("filled"), "port": []byte("5432")}})
	if got := secrets.Scrub("filled 5432"); got != redact.Mask+" 5432" {
		t.Errorf("got %s", got)
	}
}
