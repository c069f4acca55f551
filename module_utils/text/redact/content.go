package redact

import (
	"encoding/base64"
	"errors"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"settled.k8s/module_utils/text/lazy"
	"settled.k8s/module_utils/text/phrase"
)

const digits = "0123456789"

// ErrContent is the error for a path that is not shown, because it may be a secret.
var ErrContent = errors.New("the value looks like content, not like a path, and is not shown")

var (
	// JSON or YAML, by its start.
	documentStart = lazy.Regexp(`^(?:\[?\s*\{\s*["']?\w+["']?\s*:|(?:--- )?[\w.-]+: \S)`)
	// Several lines (but for a list with commas), or a quoted key.
	documentPart = lazy.Regexp(`[^,]\n|["']\s*:\s*["'{\[]`)
	wholeBase64  = lazy.Regexp(`^(?:[A-Za-z0-9+/]{16,} ?)+[A-Za-z0-9+/]*={0,2}$`)
	// The tokens of OpenShift, kubeadm, k3s and Rancher, and any long run of letters and digits.
	tokenShape = lazy.Regexp(
		`sha256~[\w-]{20,}|\b[a-z0-9]{6}\.[a-z0-9]{16}\b|K10[[:xdigit:]]{20,}::\S+|[A-Za-z0-9+_]{20,}`)
	pathShape = lazy.Regexp(`^(?:/|~|\$|\.\.?/)|\.[A-Za-z]{2,10}$`)
)

// A search by a pattern takes a second for each few megabytes, and a task's arguments may have 32. So what cannot match
// is told apart first.

// IsContent reports whether s is a document or an encoded one, which no name, address or path can be.
func IsContent(s string) bool {
	s = strings.TrimSpace(s)
	return documentStart().MatchString(s) || (strings.ContainsAny(s, "\n\"'") && documentPart().MatchString(s)) ||
		IsEncoded(s)
}

var webToken = lazy.Regexp(`eyJ[\w-]{8,}\.[\w-]{8,}`)

// IsEncoded reports whether s is a key, a token or base64, which no expression can be.
func IsEncoded(s string) bool {
	s = strings.TrimSpace(s)
	if strings.Contains(s, "-----BEGIN") || strings.HasPrefix(s, "$ANSIBLE_VAULT") || strings.HasPrefix(s, "Bearer ") ||
		webToken().MatchString(s) {
		return true
	}
	if !wholeBase64().MatchString(s) {
		return false
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.ReplaceAll(s, " ", ""), "="))
	readable := err == nil && utf8.Valid(data) && Clean(string(data)) == strings.ReplaceAll(string(data), "\r", "")
	return readable || (len(s) >= 64 && IsRandom(s))
}

// IsRandom reports whether s mixes capitals, small letters and digits as no word or name does.
func IsRandom(s string) bool {
	changes, last := 0, 0
	var seen [4]bool
	for _, c := range s {
		class := 0
		for i, is := range []func(rune) bool{unicode.IsUpper, unicode.IsLower, unicode.IsDigit} {
			if is(c) {
				class = i + 1
			}
		}
		if class != 0 && last != 0 && class != last {
			changes++
		}
		seen[class], last = true, class
	}
	return len(s) >= 20 && seen[1] && seen[2] && 5*changes >= 2*len(s)
}

// Tokens returns the parts of s that may be credentials. They may as well be digests, or generated names.
func Tokens(s string) []string {
	var tokens []string
	var parts []string
	if hasLongWord(s) {
		parts = tokenShape().FindAllString(s, -1)
	}
	for _, part := range parts {
		// Words, as in kubeconfig_production_2, have their digits at the end or between underscores.
		mixed := !strings.Contains(part, "_") && strings.ContainsAny(strings.TrimRight(part, digits), digits)
		if IsRandom(part) || mixed || strings.Contains(part, "~") {
			tokens = append(tokens, part)
		}
	}
	if IsRandom(s) && !strings.ContainsAny(s, " ,") {
		tokens = append(tokens, s)
	}
	return tokens
}

// hasLongWord reports whether s has a run of characters as every tokenShape has.
func hasLongWord(s string) bool {
	const shortest = 16
	run := 0
	for i := 0; i < len(s) && run < shortest; i++ {
		if run++; !isLetter(s[i]) && !isDigit(s[i]) && !strings.ContainsRune("+_-", rune(s[i])) {
			run = 0
		}
	}
	return run == shortest
}

// CheckPath returns ErrContent if what was given for a path names no file, and looks like content or a token.
func CheckPath(path string) error {
	if !IsContent(path) && (pathShape().MatchString(path) || len(Tokens(path)) == 0) {
		return nil
	}
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	return ErrContent
}

// Quote returns a user's word for an error: quoted and cut, or described if it may be a secret.
func Quote(word string) string {
	if IsContent(word) || len(Tokens(word)) > 0 {
		return "(not shown: it looks like content or a credential)"
	}
	return strconv.Quote(phrase.Head(new(Secrets).Scrub(word), 100))
}
