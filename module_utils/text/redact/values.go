package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/yaml"

	"settled.k8s/module_utils/text/lazy"
)

var (
	// Masking a word such as "enabled", or a short number, would garble the diagnosis and hide nothing.
	commonWord = lazy.Regexp(`^([A-Za-z]{1,10}|.{1,5})$`)
	objectName = lazy.Regexp(`^[a-z0-9][a-z0-9.-]*$`)
	hostName   = lazy.Regexp(`^(?:(?:[a-z0-9-]+\.)+[a-z]{2,}|\d+(?:\.\d+){3})(?::\d+)?$`)
	quantity   = lazy.Regexp(`^[\d.]+(?:[KMGTPE]i?|[mk])$`)
	// The parts of a name: fast, ssd2, LRS, ReadWriteOnce, ClusterIP, 1536Mi.
	namePart     = lazy.Regexp(`^(?:[a-z0-9]+|[A-Z0-9]+|[A-Za-z]+\d{0,3}|\d+[A-Za-z]+|.{1,5})$`)
	alphanumeric = lazy.Regexp(`[A-Za-z0-9]+`)
	// A setting in a configuration file or a connection string, and the password of a URL.
	setting     = lazy.Regexp(`([\w.-]+)["']?[ \t]*[:=][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s,;&{}\[]+))`)
	urlPassword = lazy.Regexp(`(?:://|^)[^/:\s]*:([^/\s]+)@`)
	yamlLine    = lazy.Regexp(`^[\s-]*(?:([\w.-]+):(?:\s+|$))?(.*)`)
)

// origin is where values come from. That decides how much evidence one needs to count as a secret.
type origin int

const (
	chartDefaults origin = iota // most are public, so only a key counts
	userValues                  // a key counts, or a value that looks generated
	secretData                  // all count, but for common words and hosts
)

// secretFinder picks out the values that must not show if a log, an event or an error repeats them.
type secretFinder struct {
	origin origin
	found  []string
}

// InValues returns the secrets among the values that a user has given a chart.
func InValues(values any) []string { return findIn(userValues, values) }

// InDefaults returns the secrets among a chart's own values.
func InDefaults(values any) []string { return findIn(chartDefaults, values) }

func findIn(origin origin, values any) []string {
	finder := secretFinder{origin: origin}
	finder.walk("", values, plain)
	return finder.found
}

// InValuesFile is InValues for the text of a file. Of one that is not YAML, each line is taken for a key and its value.
func InValuesFile(text string) (found []string) {
	for document := range strings.SplitSeq(text, "\n---") {
		var values any
		if yaml.Unmarshal([]byte(document), &values) == nil {
			found = append(found, InValues(values)...)
			continue
		}
		for line := range strings.Lines(document) {
			match := yamlLine().FindStringSubmatch(line)
			found = append(found, InValues(map[string]any{match[1]: []any{match[2], strings.Trim(match[2], `"'*&!{}[] `)}})...)
		}
	}
	return found
}

// InSecret returns the secrets in one entry of a Secret.
func InSecret(key string, value any) []string {
	if text, isText := value.(string); isText && !utf8.ValidString(text) {
		return []string{base64.StdEncoding.EncodeToString([]byte(text))}
	}
	if leafSecrecy(normal(key), sensitive) == pointer || strings.HasSuffix(normal(key), "file") {
		key = "" // it may be any file's name
	}
	finder := secretFinder{origin: secretData}
	finder.walk(key, value, sensitive)
	return finder.found
}

// walk takes the value of key. above is what the keys of its parents say.
func (s *secretFinder) walk(key string, value any, above secrecy) {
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

func (s *secretFinder) text(key, value string, above secrecy) {
	value = strings.TrimSpace(value)
	switch level := leafSecrecy(key, above); {
	case value == "", isVocabulary(value), locates(key, value), level == pointer && objectName().MatchString(value):
		return
	case level == sensitive:
		s.found = append(s.found, value)
		// Charts often want a Secret's data in base64, and the application logs it decoded.
		if decoded, err := base64.StdEncoding.DecodeString(value); err == nil && utf8.Valid(decoded) {
			s.found = append(s.found, string(decoded))
			s.embedded(string(decoded))
		}
	case commonWord().MatchString(value):
		return
	case s.origin == secretData, level == nearby && !isHostOrQuantity(value), hasSecretWord(key) && IsRandom(value):
		s.found = append(s.found, value)
	case s.origin == userValues:
		s.found = append(s.found, generatedParts(value)...)
	}
	s.embedded(value)
}

func isHostOrQuantity(value string) bool {
	return hostName().MatchString(value) || quantity().MatchString(value)
}

// locates reports whether both the key and the value say that this is a host or a quantity.
func locates(key, value string) bool {
	return endsWith(key, locating) &&
		(isHostOrQuantity(value) || (strings.Contains(key, "host") && objectName().MatchString(value)))
}

// generatedParts returns what in a value is like no name, word, address or quantity: all of a password, or the token
// in a webhook's URL.
func generatedParts(value string) []string {
	isOdd := func(part string) bool { return !namePart().MatchString(part) }
	isOneWord := !strings.ContainsAny(value, " \n") && !strings.Contains(value, "://") &&
		!strings.ContainsAny(value[:1], "/-")
	switch {
	case hostName().MatchString(value):
		return nil
	case IsEncoded(value), isOneWord && strings.ContainsAny(value[1:], "!#$%^&"),
		isOneWord && slices.ContainsFunc(alphanumeric().FindAllString(value, -1), isOdd):
		return []string{value}
	}
	return Tokens(value)
}

// embedded takes the secrets out of a configuration file or a URL, since an application logs them on their own.
func (s *secretFinder) embedded(value string) {
	for line := range strings.Lines(value) {
		if strings.Contains(line, "@") && !strings.Contains(line, "@sha256:") {
			for _, match := range urlPassword().FindAllStringSubmatch(line, -1) {
				decoded, _ := url.PathUnescape(match[1]) // without valid escapes, it is as it stands
				s.text("password", match[1], plain)
				s.text("password", decoded, plain)
			}
		}
		if !strings.ContainsAny(line, ":=") || (s.origin != secretData && !hasSecretWord(strings.ToLower(line))) {
			continue
		}
		for _, match := range setting().FindAllStringSubmatch(line, -1) {
			key, word := normal(match[1]), match[2]+match[3]+match[4]
			switch {
			case word == "", isVocabulary(word), locates(key, word):
			case leafSecrecy(key, plain) == sensitive:
				s.found = append(s.found, word)
			case strings.Contains(word, "?"):
				_, query, _ := strings.Cut(word, "?")
				s.embedded(query)
			case s.origin == secretData:
				s.found = append(s.found, generatedParts(word)...)
			}
		}
	}
}
