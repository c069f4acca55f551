package text

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Mask stands for a secret in output.
const Mask = "********"

// Masking anything shorter would garble messages and hide nothing.
const shortestSecret = 4

var urlPassword = regexp.MustCompile(`(://)[^/@\s]+@`)

// Secrets is the set of strings that must not reach output. The zero value is ready to use.
type Secrets struct {
	mu       sync.Mutex
	known    map[string]bool
	replacer *strings.Replacer
}

// Add registers secrets. Each line of a longer one counts too, since logs are cut by line.
func (s *Secrets) Add(secrets ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		s.known = map[string]bool{}
	}
	for _, secret := range secrets {
		for line := range strings.Lines(secret) {
			if line = strings.TrimSpace(line); len(line) >= shortestSecret && !s.known[line] {
				s.known[line], s.replacer = true, nil
			}
		}
	}
}

// Scrub returns text cleaned, with every secret and every URL's credentials masked.
func (s *Secrets) Scrub(text string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.replacer == nil {
		s.replacer = longestFirst(s.known)
	}
	text = s.replacer.Replace(Clean(text))
	if strings.Contains(text, "@") {
		text = urlPassword.ReplaceAllString(text, "${1}"+Mask+"@")
	}
	return text
}

func longestFirst(known map[string]bool) *strings.Replacer {
	secrets := make([]string, 0, len(known))
	for secret := range known {
		secrets = append(secrets, secret)
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, secret := range secrets {
		pairs = append(pairs, secret, Mask)
	}
	return strings.NewReplacer(pairs...)
}
