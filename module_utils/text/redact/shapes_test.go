package redact

import (
	"strings"
	"testing"
)

// In these texts, what stands between « and » must be masked, and nothing else. The tokens are made up.
func TestCredentialsAreMaskedByShape(t *testing.T) {
	const line, end = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj", "-----END RSA PRIVATE KEY-----"
	const begin, random = "-----BEGIN RSA PRIVATE KEY-----", "q7Zx9Kp2Wm4Rt8Yb3Nc6Vd"
	for _, marked := range []string{
		"401 with Authorization: Bearer «abc123.def456» from api",
		`map[Authorization:[Bearer «opaque»]]`,
		"sent Basic «dXNlcjpwYXNz» twice",
		"jwt «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln» has expired",
		"bad key\n" + begin + "\n«" + line + "\nAbc=»\n" + end + "\nbye",
		`{"key":"` + begin + `\n«` + line + `\nAbc=»\n` + end + `"}`,
		"no beginning\n«" + line + "\nAbc=»\n" + end,
		begin + "\n«10:01 " + line + "\n10:02 " + line + "»\nkilled",
		"GET https://db/x?user=me&password=«hunter»&ssl=true failed",
		"GET https://blob/x?sv=1&sig=«ab%2Fcdefghijklmnop»: 403",
		"dial postgres://«app:hunter2»@db:5432/shop: refused",
		"host=db password=«hunter» dbname=shop",
		"Server=db;Password=«hun!ter»;User Id=me",
		"jdbc:oracle:thin:scott/«tiger»@//db:1521",
		"DB_PASS=«ab&cd»\nAWS_SECRET_ACCESS_KEY=«wJal/K7+x»\nPWD=/app",
		`{"user":"me","apiKey":"«two words»","n":1}`,
		`{"msg":"got {\"client_secret\":\"«hunter»\"}"}`,
		"config:\n  password: «hunter»\n  user: me",
		"login with password: «hunter2» failed",
		"password = «hunter2»",
		"run --token «ab12cd» --password=«word» --verbose",
		"Cookie: session=«abc; id=1»",
		"pushed with «ghp_" + random + "», «glpat-" + random + "» and «AKIA" + "ABCDEFGH23456789».",
		"unknown anchor '«sword»' referenced",
		"found undefined alias '«sword»'",
		`key "«fish»" has no value`,

		// The look-alikes.
		`password authentication failed for user "app"`,
		"Access denied for user 'app'@'10.0.0.1' (using password: YES)",
		"failed to fetch anonymous token: unexpected status: 401 Unauthorized",
		`failed to fetch oauth token: Get "https://auth.example.test/token?scope=pull": EOF`,
		"cannot get token: x509: certificate has expired",
		"open /run/secrets/password: no such file or directory",
		`couldn't find key password in Secret shop/db; secret "db" not found`,
		"secret=shop/db-login secretName=db existingSecret=db2 imagePullSecret=reg1 token_ttl=30 max_tokens=4096",
		"password_file=/etc/pw token=/var/run/token password= user=me bypass=yes PASSWORD=<unset>",
		`the bearer token is missing; Bearer realm="api"; basic authentication failed`,
		"--- PASS: TestLogin (0s) pass=12 sig=SIGTERM; unexpected token: '}'",
		"--password is required; give --token --help",
		"pod sk-frontend-7d4b9c8f6d-x2x9q has npm_config_registry_address",
		"-----BEGIN CERTIFICATE----- is no private key",
		"1 node(s) had untolerated taint {key: gpu2}",
		"digest\n9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
	} {
		var text, want strings.Builder
		for part := range strings.SplitSeq(marked, "»") {
			public, secret, has := strings.Cut(part, "«")
			text.WriteString(public + secret)
			if want.WriteString(public); has {
				want.WriteString(Mask)
			}
		}
		got := new(Secrets).ScrubLog(text.String())
		if again := new(Secrets).Scrub(got); got != want.String() || again != got {
			t.Errorf("got %q and then %q, want %q", got, again, want.String())
		}
	}
}

func TestAValueNeedsEvidenceToBeMasked(t *testing.T) {
	var secrets Secrets
	secrets.Add(InValuesFile(`
password: fast-hdd
passwords: {server: hunter2-prod, alice: my.pass}
license: Zq7hunter2x
login: "tr0ub!dor"
webhook: https://chat.example.test/hooks/q7Zx9Kp2Wm4Rt8Yb3Nc6Vd
url: https://db.example.test/?user=me&password=inquery
dsn: app:indsn@tcp(db)/shop
persistence: {storageClass: fast-ssd, size: 100Gi, accessMode: ReadWriteOnce, sku: Standard_D4s_v3}
resources: {limits: {memory: 1536Mi}}
upstream: [db-0.c9akciq32xyz8h3k2j5m7q.rds.example.test, "redis-master:6379", /var/lib/shop]
auth: {server: sso.example.test, storageClass: slow-ssd, oidc: {issuerHost: keycloak-http, at: id.example.test}}
javaOptions: -Xmx1536m -XX:+UseG1GC
image: registry.example.test/shop:1.4.2-RC1
timezone: Europe/Berlin`)...)
	for value := range strings.FieldsSeq("fast-hdd hunter2-prod my.pass Zq7hunter2x tr0ub!dor q7Zx9Kp2Wm4Rt8Yb3Nc6Vd inquery indsn") {
		if got := secrets.Scrub(value); got != Mask {
			t.Errorf("%s is shown", got)
		}
	}
	const public = `fast-ssd 100Gi ReadWriteOnce Standard_D4s_v3 1536Mi db-0.c9akciq32xyz8h3k2j5m7q.rds.example.test
		redis-master:6379 /var/lib/shop sso.example.test slow-ssd keycloak-http id.example.test chat.example.test
		-Xmx1536m -XX:+UseG1GC registry.example.test/shop:1.4.2-RC1 Europe/Berlin`
	if got := secrets.Scrub(public); got != public {
		t.Errorf("got %s", got)
	}
}

func TestAFileInASecretLeavesItsKeysReadable(t *testing.T) {
	var secrets Secrets
	secrets.Add(InSecret("app.yaml", "database:\n  license: Zq7hunter2x\n  class: fast-ssd\n[mysqld]\n")...)
	secrets.Add(InSecret("password-file", "swordfish")...)
	const want = "[mysqld] database: ******** on fast-ssd, ********"
	if got := secrets.Scrub("[mysqld] database: Zq7hunter2x on fast-ssd, swordfish"); got != want {
		t.Error(got)
	}
}
