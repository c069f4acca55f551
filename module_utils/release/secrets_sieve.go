package release

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"settled.k8s/module_utils/redact"
)

// secrecy is what the keys above a value say about it.
type secrecy int

const (
	plain     secrecy = iota
	nearby            // somewhere below a key such as auth
	sensitive         // under a key such as password, or directly under one such as passwords
	pointer           // it names something, as the key of a toleration does
)

var (
	secretWords = strings.Fields("pass pwd secret token key credential creds auth private salt")
	// A key with one of these endings describes a secret, or says where it is.
	describing = strings.Fields(`name names ref path file dir type mode method policy provider enabled header user
		database host port url image repository tag version length size ttl seconds timeout algorithm author
		passwordkey tokenkey userkey namekey topologykey`)
	pointing = strings.Fields(`tolerations affinity selector matchexpressions topologyspreadconstraints
		secretkeys secretref keyref pullsecrets`)
	// These are in most messages about credentials. To mask one would garble those, and show what it is.
	vocabulary = strings.Fields(`password secret token admin root user username default true false null none
		enabled disabled required optional auto basic bearer`)

	// Masking a word such as "enabled", or a short number, would garble the diagnosis and hide nothing.
	commonWord = regexp.MustCompile(`^([A-Za-z]{1,10}|.{1,5})$`)
	objectName = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]*$`)
	// A setting in a configuration file or a connection string, and the password of a URL.
	setting     = regexp.MustCompile(`([\w.-]+)["']?[ \t]*[:=][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s,;&{}\[]+))`)
	urlPassword = regexp.MustCompile(`://[^/:\s]*:([^/\s]+)@`)
)

// sieve picks out the values that must not show if a log, an event or an error repeats them.
type sieve struct {
	// keepsPlain is set for a user's values, which count under any key. Most of a chart's defaults are public.
	keepsPlain bool
	found      []string
}

func endsWith(key string, endings []string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(key, ending) })
}

func hasSecretWord(key string) bool {
	return slices.ContainsFunc(secretWords, func(word string) bool { return strings.Contains(key, word) })
}

var separators = strings.NewReplacer("_", "", "-", "", ".", "")

func normal(key string) string { return separators.Replace(strings.ToLower(key)) }

// walk takes the value of key. above is what the keys of its parents say.
func (s *sieve) walk(key string, value any, above secrecy) {
	switch value := value.(type) {
	case map[string]any:
		within := groupSecrecy(normal(key), above)
		for inner, item := range value {
			if name, isPair := value["name"].(string); isPair && inner == "value" {
				inner = name // an environment variable
			}
			s.walk(inner, item, within)
		}
	case []any:
		for _, item := range value {
			s.walk(key, item, above)
		}
	case string:
		s.text(normal(key), value, above)
	case float64:
		s.walk(key, json.Number(strconv.FormatFloat(value, 'f', -1, 64)), above)
	case json.Number, int, int64, uint64:
		if leafSecrecy(normal(key), above) == sensitive {
			// Helm reads a number as a float, which a template prints as 1.2345678e+07.
			number, _ := json.Number(fmt.Sprint(value)).Float64()
			s.found = append(s.found, fmt.Sprint(value), fmt.Sprint(number))
		}
	}
}

// groupSecrecy goes by a key's ending, so that the subchart keycloak is not a secret as a whole.
func groupSecrecy(key string, above secrecy) secrecy {
	switch {
	case key == "":
		return above
	case above == pointer, endsWith(key, pointing), strings.HasPrefix(key, "existing"):
		return pointer
	case endsWith(strings.TrimSuffix(key, "s"), secretWords), endsWith(key, secretWords),
		strings.Contains(key, "password"):
		return sensitive
	}
	return min(above, nearby)
}

func leafSecrecy(key string, above secrecy) secrecy {
	switch {
	case above == pointer && strings.HasSuffix(key, "password"):
		return sensitive
	case above == pointer, endsWith(key, pointing), strings.HasSuffix(key, "secretname"),
		strings.HasPrefix(key, "existing") && !strings.HasSuffix(key, "password"):
		return pointer
	case endsWith(key, describing):
		return plain
	case hasSecretWord(key), key == "value" && above == nearby:
		return sensitive
	}
	return above
}

func (s *sieve) text(key, value string, above secrecy) {
	value = strings.TrimSpace(value)
	switch level := leafSecrecy(key, above); {
	case value == "", slices.Contains(vocabulary, strings.ToLower(value)):
		return
	case level == pointer && objectName.MatchString(value):
		return
	case level == sensitive:
		s.found = append(s.found, value)
		// Charts often want a Secret's data in base64, and the application logs it decoded.
		if decoded, err := base64.StdEncoding.DecodeString(value); err == nil && utf8.Valid(decoded) {
			s.found = append(s.found, string(decoded))
		}
	case commonWord.MatchString(value):
		return
	case s.keepsPlain, level == nearby, hasSecretWord(key) && redact.IsRandom(value):
		s.found = append(s.found, value)
	}
	s.embedded(value)
}

// embedded takes the secrets out of a configuration file or a URL, since an application logs them on their own.
func (s *sieve) embedded(value string) {
	for line := range strings.Lines(value) {
		if strings.Contains(line, "@") {
			for _, match := range urlPassword.FindAllStringSubmatch(line, -1) {
				decoded, _ := url.PathUnescape(match[1]) // without valid escapes, it is as it stands
				s.text("password", match[1], plain)
				s.text("password", decoded, plain)
			}
		}
		if !strings.ContainsAny(line, ":=") || !hasSecretWord(strings.ToLower(line)) {
			continue
		}
		for _, match := range setting.FindAllStringSubmatch(line, -1) {
			word := match[2] + match[3] + match[4]
			if leafSecrecy(normal(match[1]), plain) == sensitive && !slices.Contains(vocabulary, strings.ToLower(word)) {
				s.found = append(s.found, word)
			}
		}
	}
}

// secretData takes one entry of a Secret. Its key may be any file's name, so only a common word is spared by it.
func (s *sieve) secretData(key, value string) {
	if !utf8.ValidString(value) {
		s.found = append(s.found, base64.StdEncoding.EncodeToString([]byte(value)))
		return
	}
	if leafSecrecy(normal(key), sensitive) == pointer {
		key = ""
	}
	s.walk(key, value, sensitive)
}
