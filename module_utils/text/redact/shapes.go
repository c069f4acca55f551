package redact

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"settled.k8s/module_utils/text/lazy"
)

// shape is a place where a text holds a secret, or a piece of one, whether or not it is known.
type shape struct {
	// signs are in small letters. A text that has none of them is not searched.
	signs []string
	// The pattern's group is the secret.
	pattern func() *regexp.Regexp
	// confirms, if set, tells the secret from a look-alike.
	confirms func(string) bool
}

const (
	keyBegin = `-----BEGIN[A-Z ]*PRIVATE KEY[A-Z ]*-----`
	keyEnd   = `-----END[A-Z ]*PRIVATE KEY[A-Z ]*-----`
	// A line of a key, after whatever the logger puts before it.
	keyLine = `[^\n]*[A-Za-z0-9+/]{40,}=*[^\n]{0,3}\n`
)

var shapes = []shape{
	{[]string{"private key"}, lazy.Regexp(`(?s)` + keyBegin + `(?:\s|\\+n)*(.*?)(?:\s|\\+n)*-----END`), nil},
	// A log may begin or end within a key.
	{[]string{"private key"}, lazy.Regexp(keyBegin + `\s+([A-Za-z0-9+/=]{16,}(?:\s+[A-Za-z0-9+/=]{16,})*)`), nil},
	{[]string{"private key"}, lazy.Regexp(keyBegin + `[^\n]{0,3}\n((?:` + keyLine + `)+)`), nil},
	{[]string{"private key"}, lazy.Regexp(`((?:` + keyLine + `)+[^\n]*\n?|(?m:^)[\w+/=]+\r?\n)[^\n]*` + keyEnd), nil},
	{[]string{"\n"}, lazy.Regexp(`(?m)^([A-Za-z0-9+/]{64,76})\r?$`), IsRandom},

	{[]string{"eyj"}, lazy.Regexp(`(eyJ[\w-]{8,}(?:\.[\w-]{2,})+)`), nil},
	{[]string{"bearer"}, lazy.Regexp(`(?i)\bbearer[ :=]+["']?([\w.~+/-]{5,}[\w~+/-]=*)`), isNoWord},
	{[]string{"basic "}, lazy.Regexp(`(?i)\bbasic +([A-Za-z0-9+/]{4,}=*)`), isUserAndPassword},
	{
		[]string{"authorization"},
		lazy.Regexp(`(?i)authorization["']?[:=] ?["'\[]*(?:bearer|basic|token|apikey) +([^\s"'\],]+)`), nil,
	},
	{[]string{"cookie:"}, lazy.Regexp(`(?i)\bcookie: ?\[?[\w.-]+=([^\n"'\]]+)`), nil},
	{[]string{"jdbc:oracle"}, lazy.Regexp(`jdbc:oracle:\w+:\w+/([^\s@]+)@`), nil},
	{[]string{"hooks.slack"}, lazy.Regexp(`hooks\.slack\.com/services/([\w/]+)`), nil},
	{
		// GitHub, GitLab, Grafana, Slack, Stripe, Vault, npm, Docker, PyPI, Google, OpenShift, age and others
		strings.Fields("ghp_ gho_ ghu_ ghs_ ghr_ _pat_ glpat- glrt- glsa_ xox _live_ _test_ sk- hvs. hvb. npm_ pypi- hf_ " +
			"aiza ya29. sg. sha256~ age-secret"),
		lazy.Regexp(`\b((?:gh[pousr]_|(?:github|dckr)_pat_|gl(?:pat|rt)-|glsa_|xox[abeprs]-|[sr]k_(?:live|test)_|sk-|` +
			`hv[sb]\.|npm_|pypi-|hf_|AIza|ya29\.|SG\.|sha256~|AGE-SECRET-KEY-)[\w.-]{15,}[\w-])`),
		func(token string) bool { return hasLongRun().MatchString(token) },
	},
	{[]string{"akia", "asia"}, lazy.Regexp(`\b(A[KS]IA[A-Z0-9]{16})\b`), nil},
	{[]string{"k10"}, lazy.Regexp(`\b(K10[[:xdigit:]]{20,}::[^\s"']+)`), nil},

	// The YAML parsers' words for a password that starts with *, ! or {, or has the wrong type.
	{
		[]string{"unknown anchor", "undefined alias", "for the tag", "tag handle"},
		lazy.Regexp(`(?:unknown anchor|undefined alias|for the tag|tag handle) '(.*)'`), nil,
	},
	{[]string{"map key"}, lazy.Regexp(`(?i)(?:invalid|unsupported) map key:? (.*)`), nil},
	{[]string{" !!"}, lazy.Regexp("cannot (?:unmarshal|decode) !!\\w+ `(.*)`"), nil},
	// Helm's words for a value that breaks the chart's schema, or that --set has split.
	{
		[]string{"at '/"},
		lazy.Regexp(`(?i)at '/[^']*(?:pass|secret|token|key|cred)[^']*': '(.*?)' (?:does not|is not)`), nil,
	},
	{[]string{"has no value"}, lazy.Regexp(`key (?:map )?"(.*)" has no value`), nil},
	{[]string{"parsing "}, lazy.Regexp(`(?:failed parsing --set-json data:? |error parsing index: )(.*)`), nil},
}

var (
	// A name such as sk-frontend-7d4b9c8f6d-x2x9q has no such run, and npm_config_registry neither.
	hasLongRun = lazy.Regexp(`[A-Za-z0-9]{16}|[a-z]\d*[A-Z]`)
	plainWords = lazy.Regexp(`^(?:[A-Z]?[a-z]+(?:[-_./][a-z]+)*|[A-Z]{1,8}|\d{1,3})=?$`)

	// The key of password=, "password": and password =>, or the flag --password.
	assignment = lazy.Regexp(`([\w.-]+)["']?[ \t]*(=>|[:=])[ \t]*|(--[\w-]+) `)
	quoted     = lazy.Regexp(`^(?:"((?:[^"\\\n]|\\.)*)|'([^'\n]*))`)
	// A bare value ends at a space or a quote, or before the next setting of a URL or a connection string.
	valueEnd    = lazy.Regexp(`\s|\\*["'](?:\W|$)|[&;,][\w.-]+=|;[A-Z][a-z]+ \w+=|$`)
	placeholder = lazy.Regexp(`^(?:<.*>?|\$\{?[A-Z_]+\}?|[\[{(].{0,9}|=.*|\w+://.*|(?:/[a-z_.][a-z0-9_.-]*)+/?)$`)
)

func isNoWord(text string) bool { return !plainWords().MatchString(text) || len(text) > 24 }

func isUserAndPassword(text string) bool {
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
	return err == nil && strings.Contains(string(decoded), ":") && Clean(string(decoded)) == string(decoded)
}

// findShapes reports where text holds what looks like a credential. The places may overlap.
func findShapes(text string, found func(from, to int)) {
	lower := strings.ToLower(text)
	has := func(sign string) bool { return strings.Contains(lower, sign) }
	for _, s := range shapes {
		if !slices.ContainsFunc(s.signs, has) {
			continue
		}
		for _, at := range s.pattern().FindAllStringSubmatchIndex(text, -1) {
			if s.confirms == nil || s.confirms(text[at[2]:at[3]]) {
				found(at[2], at[2]+len(strings.TrimRight(text[at[2]:at[3]], "\n")))
			}
		}
	}
	if hasSecretWord(lower) || slices.ContainsFunc(credentialWords, has) {
		findAssignments(text, found)
	}
}

// findAssignments reports the values that text gives to keys such as password.
func findAssignments(text string, found func(from, to int)) {
	masked := 0
	for _, at := range assignment().FindAllStringSubmatchIndex(text, -1) {
		key, sign := text[max(at[2], at[6]):max(at[3], at[7])], ""
		if at[4] >= 0 {
			sign = text[at[4]:at[5]]
		}
		if at[1] < masked || !IsSecretKey(key) {
			continue
		}
		from, to, isQuoted := valueAt(text, at[1])
		value := text[from:to]
		isAssigned := isQuoted || (sign == "=" && text[at[1]-1] == '=') || isWholeLine(text, at[0], to)
		switch {
		case len(value) < shortestSecret, isVocabulary(value), placeholder().MatchString(value):
		case key == "PASS" && sign == ":", key == "sig" && len(value) < 16: // a test's verdict, and a signal
		case normal(key) == "secret" && strings.ContainsAny(value, "-/") && !isNoWord(value): // a Secret's name
		case isAssigned, isSpacedValue(value, text[to:]):
			found(from, to)
			masked = to
		}
	}
}

// isSpacedValue reports whether what follows a key and a space is its value. It may as well be the next word, as in
// "cannot get token: x509: expired", the next flag, or the next setting, as in "password= user=me".
func isSpacedValue(value, rest string) bool {
	isSetting := strings.Contains(strings.TrimRight(value, "="), "=")
	return IsRandom(value) || (isNoWord(value) && value[0] != '-' && !isSetting && !strings.HasPrefix(rest, ":"))
}

// valueAt returns the bounds of the value that begins at start, without its quotes or the punctuation after it.
func valueAt(text string, start int) (from, to int, isQuoted bool) {
	rest := text[start:]
	if at := quoted().FindStringSubmatchIndex(rest); at != nil {
		return start + max(at[2], at[4]), start + max(at[3], at[5]), true
	}
	bare := rest[:valueEnd().FindStringIndex(rest)[0]]
	if strings.HasPrefix(bare, `\"`) {
		return start, start, false // it is found once the escapes are undone
	}
	return start, start + len(strings.TrimRight(bare, `,;:.)]}`)), false
}

// isWholeLine reports whether text[from:to] is a line of its own, as a setting in a file is.
func isWholeLine(text string, from, to int) bool {
	before, after := strings.TrimRight(text[:from], " \t"), strings.TrimLeft(text[to:], " \r")
	return (before == "" || before[len(before)-1] == '\n') && (after == "" || after[0] == '\n')
}
