package redact

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"settled.k8s/module_utils/text/phrase"
)

func TestScrubFindsEachSpelling(t *testing.T) {
	const password = `hunter2 "<é>\/&'+😀`
	var secrets Secrets
	secrets.Add(password)
	inJSON, _ := json.Marshal(password)
	for _, spelling := range []string{
		strconv.Quote(password), strconv.QuoteToASCII(password), string(inJSON), strconv.Quote(string(inJSON)),
		url.QueryEscape(password), url.PathEscape(password), html.EscapeString(password), phrase.Head(password, 10),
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
