package redact

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"settled.k8s/module_utils/text/lazy"
)

// An error quotes a patch that quotes a value, and a JSON log quotes the error.
const deepestQuoting = 3

var (
	quoteEscape = lazy.Regexp(
		`\\u[dD][89abAB]\w\w\\u\w{4}|\\(?:x\w\w|u\w{4}|U\w{8}|[abfnrtv\\/"'])|''`)
	htmlEscape  = lazy.Regexp(`&(?:#\d+|amp|lt|gt|quot);`)
	pathEscape  = lazy.Regexp(`%[[:xdigit:]]{2}`)
	queryEscape = lazy.Regexp(`%[[:xdigit:]]{2}|\+`)
	base64Run   = lazy.Regexp(`[\w+/-]{6,}={0,2}`)
	urlAlphabet = strings.NewReplacer("-", "+", "_", "/", "=", "")
)

// reading is a text with an encoding undone.
type reading struct {
	text string
	// source returns the part of the original that text[from:to] came from.
	source func(from, to int) (int, int)
}

func verbatim(text string) reading {
	return reading{text, func(from, to int) (int, int) { return from, to }}
}

// unquoted returns text as it is, and with each level of quoting undone.
func unquoted(text string) []reading {
	all := []reading{verbatim(text)}
	for range deepestQuoting {
		last := all[len(all)-1]
		if !strings.Contains(last.text, `\`) && !strings.Contains(last.text, "''") {
			break
		}
		all = append(all, last.undo(quoteEscape(), unquote))
	}
	return all
}

// readings returns text as it is, and in each way that it could be decoded. To decode the text costs
// less than to encode every secret, and it does not depend on which characters a program chose to escape.
func readings(text string) []reading {
	all := unquoted(text)
	for _, r := range all {
		if strings.Contains(r.text, "&") {
			all = append(all, r.undo(htmlEscape(), html.UnescapeString))
		}
		if strings.ContainsAny(r.text, "%+") {
			all = append(all, r.undo(pathEscape(), unescapeURL), r.undo(queryEscape(), unescapeURL))
		}
	}
	for _, run := range base64Run().FindAllStringIndex(text, -1) {
		all = append(all, fromBase64(text, run[0], run[1]))
	}
	return all
}

// undo replaces each escape with what it stands for.
func (r reading) undo(escape *regexp.Regexp, decode func(string) string) reading {
	var text strings.Builder
	var starts []int // for each byte of text, where in r.text it came from
	next := 0
	copyUpTo := func(end int) {
		text.WriteString(r.text[next:end])
		for ; next < end; next++ {
			starts = append(starts, next)
		}
	}
	for _, at := range escape.FindAllStringIndex(r.text, -1) {
		copyUpTo(at[0])
		decoded := decode(r.text[at[0]:at[1]])
		text.WriteString(decoded)
		for range len(decoded) {
			starts = append(starts, at[0])
		}
		next = at[1]
	}
	copyUpTo(len(r.text))
	starts = append(starts, len(r.text))
	return reading{text.String(), func(from, to int) (int, int) { return r.source(starts[from], starts[to]) }}
}

// unquote decodes one escape of Go, JSON or YAML.
func unquote(escape string) string {
	if escape == `''` || escape == `\'` {
		return "'"
	}
	if decoded, err := strconv.Unquote(`"` + escape + `"`); err == nil {
		return decoded
	}
	var decoded string
	if json.Unmarshal([]byte(`"`+escape+`"`), &decoded) != nil {
		return escape
	}
	return decoded
}

func unescapeURL(escape string) string {
	decoded, _ := url.QueryUnescape(escape) // the patterns match only valid escapes
	return decoded
}

// fromBase64 decodes text[from:to] from each of its first four characters, since the base64 may follow
// other letters. Whatever is found in it stands for all of it.
func fromBase64(text string, from, to int) reading {
	run := urlAlphabet.Replace(text[from:to])
	var decoded []byte
	for skip := range 4 {
		part, _ := base64.RawStdEncoding.DecodeString(run[skip:]) // what comes before a stray last character counts
		decoded = append(append(decoded, part...), '\n')
	}
	return reading{string(decoded), func(int, int) (int, int) { return from, to }}
}
