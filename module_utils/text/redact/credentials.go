package redact

import (
	"strings"

	"settled.k8s/module_utils/text/lazy"
)

var (
	// A carriage return ends no word: a password that was read from a file with CRLF has one.
	wordWithAt = lazy.Regexp(`[^ \t\n"]*@[^ \t\n"]*`)
	userName   = lazy.Regexp(`[\w.$+%~-]+[:@]`)
	// Read as user:password, these would be a host with its port and path, or a path.
	noCredentials = lazy.Regexp(`^(?:\[|[^:/]*(?:/|:\d{1,5}/))`)

	// The rest match what follows an @.
	digest  = lazy.Regexp(`^(?:sha\d*|blake3|md5):`)
	version = lazy.Regexp(`^v?\d+\.\d+\.\d+(?:[^.\d]|$)`)
	// An e-mail address has no path and no port. The last form is that of Go's MySQL driver.
	service = lazy.Regexp(`^(?:(?:[\w.-]+|\[[[:xdigit:]:]+\])(?:/|:\w)|(?:tcp|unix)?\()`)
	// This is too like a host and its path to be the middle of a password.
	surelyHost = lazy.Regexp(`^[\w-]+(?:(?:\.[\w-]+)+(?::\d+)?|:\d+)/`)
)

// MaskCredentials masks the user and the password of each address in text, be it a URL, an image or a data source.
// It does not parse them: an address that is quoted in an error is often malformed.
func MaskCredentials(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	return wordWithAt().ReplaceAllStringFunc(text, func(word string) string {
		parts := strings.Split(word, "://")
		parts[0] = maskWithoutScheme(parts[0])
		for i := 1; i < len(parts); i++ {
			parts[i] = maskAfterScheme(parts[i])
		}
		return strings.Join(parts, "://")
	})
}

func maskAfterScheme(address string) string {
	authority, _, _ := strings.Cut(address, "/")
	// Only a password may have a slash.
	limit := len(address)
	if noCredentials().MatchString(address) {
		limit = len(authority)
	}
	end := credentialsEnd(address, limit, func(rest string) bool { return !digest().MatchString(rest) })
	if end <= 0 {
		return address
	}
	return Mask + address[end:]
}

// maskWithoutScheme asks for more signs, since name:tag@digest, oidc:me@example.test and module@version look alike.
func maskWithoutScheme(word string) string {
	user := userName().FindStringIndex(word)
	if user == nil {
		return word
	}
	before, address := word[:user[0]], word[user[0]:]
	limit := len(address)
	if noCredentials().MatchString(address) {
		limit = strings.Index(address, "/")
	}
	end := credentialsEnd(address, limit, func(rest string) bool {
		return service().MatchString(rest) && !digest().MatchString(rest) && !version().MatchString(rest)
	})
	if end <= 0 {
		return word
	}
	name, password, hasPassword := strings.Cut(address[:end], ":")
	isFolder := strings.HasPrefix(password, "/") && strings.HasSuffix(password, "/") // file:/node_modules/@scope/x
	if isFolder || (!hasPassword && len(Tokens(name)) == 0) {
		return word
	}
	return before + Mask + address[end:]
}

// credentialsEnd returns the index of the last @ before limit that a host follows, or -1. A password may have one too.
func credentialsEnd(address string, limit int, isHost func(rest string) bool) int {
	end := -1
	for i := range limit {
		if address[i] != '@' || !isHost(address[i+1:]) {
			continue
		}
		end = i
		if surelyHost().MatchString(address[i+1:]) {
			break
		}
	}
	return end
}
