package redact

import (
	"strings"
	"testing"
)

func TestCredentialsAreMasked(t *testing.T) {
	for text, want := range map[string]string{
		"https://token@host/a@b":                          "https://#@host/a@b",
		"postgres://app:ab/cdEFGH@db":                     "postgres://#@db",
		"postgres://app:/ab@db:5432/x":                    "postgres://#@db:5432/x",
		"postgres://app:a@b/c@db/x":                       "postgres://#@db/x",
		"redis://:a/b@cache":                              "redis://#@cache",
		"amqp://a:b@one,amqp://c:d/e@two":                 "amqp://#@one,amqp://#@two",
		"git+https://me:pw@git.test/repo@v1":              "git+https://#@git.test/repo@v1",
		"smtp://me@corp.test:a/b@mail":                    "smtp://#@mail",
		"docker://bot:pw@host/web:1@sha256:abc":           "docker://#@host/web:1@sha256:abc",
		`parse "bot:pw@host/web": invalid`:                `parse "#@host/web": invalid`,
		"image=robot$ci:p@s/s@r.test:5000/web@sha256:abc": "image=#@r.test:5000/web@sha256:abc",
		"AWS:pw==@1234.ecr.test/web":                      "#@1234.ecr.test/web",
		"me@corp.test:pw@10.0.0.1:5432":                   "#@10.0.0.1:5432",
		"app:pw@[::1]:5432":                               "#@[::1]:5432",
		"app:pw@tcp(db:3306)/shop":                        "#@tcp(db:3306)/shop",
		"aB3dE5fG7hJ9kL1mN3pQ5r@r.test/web":               "#@r.test/web",
	} {
		want = strings.ReplaceAll(want, "#", Mask)
		if got := new(Secrets).Scrub(text); got != want || new(Secrets).Scrub(got) != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestWhatLooksLikeCredentialsStays(t *testing.T) {
	for _, text := range []string{
		"web:1@sha256:abc", "r.test:5000/shop/web:1@sha512:abc", "docker://web:1@sha256:abc", "docker://r.test/web:1@sha256:abc",
		"https://host:8443/path@x", "https://[::1]:8443/path@x", "https://host/a:b@c/d", "host:8443/path@x/y",
		`User "oidc:me@example.test" cannot list`, "serviceAccount:ci@example.test: denied", "git@git.test:team/repo",
		"caller:/go/pkg/mod/k8s.io/client-go@v0.28.0/rest/request.go:12", "npm:left-pad@1.3.0/index.js",
		"file:///app/node_modules/@scope/x", "file:/app/node_modules/@scope/x", "java.base@17/java.lang.Thread", "@", "://@",
	} {
		if got := new(Secrets).Scrub(text); got != text {
			t.Errorf("%s: got %s", text, got)
		}
	}
}
