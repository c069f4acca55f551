package text

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"html"
	"net/url"
	"strconv"
	"strings"
	"testing"
)

func TestScrubFindsEachSpelling(t *testing.T) {
	const password = `hunter2 "<é>\/&'+😀`
	var secrets Secrets
	secrets.Add(password)
	inJSON, _ := json.Marshal(password)
	for _, spelling := range []string{
		strconv.Quote(password), strconv.QuoteToASCII(password), string(inJSON), strconv.Quote(string(inJSON)),
		url.QueryEscape(password), url.PathEscape(password), html.EscapeString(password), Head(password, 10),
		base64.StdEncoding.EncodeToString([]byte("me:x" + password)),
		base64.RawURLEncoding.EncodeToString([]byte(password)),
	} {
		if got := secrets.Scrub("got " + spelling + " here"); strings.Trim(got[4:len(got)-5], `"\.`) != Mask {
			t.Errorf("%s: got %s", spelling, got)
		}
	}
}

func TestScrubLeavesTheRest(t *testing.T) {
	var secrets Secrets
	secrets.Add("pass", "4321", "abcdefgh", "efghijkl")
	secrets.AddUnless(func(string) bool { return true }, "shop-web")
	secrets.AddUnless(func(string) bool { t.Error("asked about what no text holds"); return true }, "absent")
	for text, want := range map[string]string{
		"passed 543210, shop-web is 100% up": "passed 543210, shop-web is 100% up",
		"pass=4321 abcdefghijkl":             "********=******** ********",
		"https://me:p@ss@host/":              "https://********@host/",
		"unknown anchor 'sword' referenced":  "unknown anchor '********' referenced",
	} {
		if got := secrets.Scrub(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestContentIsNotTakenForAPath(t *testing.T) {
	for path, content := range map[string]bool{
		"-----BEGIN KEY----- abc": true, "a: b\nc: d": true, `{"a": 1}`: true, "YXBpVmVyc2lvbjogdjEK": true,
		"abcdef.0123456789abcdef": true, "sha256~abcdefghijklmnopqrstuvwxyz": true,
		"q7Zx9Kp2Wm4Rt8Yb3Nc6Vd":   true,
		"/etc/rancher/k3s/missing": false, "kubeconfig_production_2": false, "files/ca.crt": false,
		"kubeconfig": false,
		"/tmp/9f86d081884c7d659a2feaa0c55ad015/key": false,
		"clusters/production/admin":                 false, "My Files/a b.yml": false,
	} {
		_, err := ReadFile(path, 1)
		if errors.Is(err, ErrContent) != content || strings.Contains(err.Error(), path) == content {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
