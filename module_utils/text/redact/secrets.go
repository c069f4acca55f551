package redact

import (
	"slices"
	"strings"
	"sync"

	"settled.k8s/module_utils/text/lazy"
)

// Mask stands for a secret in output.
const Mask = "********"

const (
	// Masking anything shorter would garble messages and hide nothing.
	shortestSecret = 4
	// Fewer characters than this also turn up by chance, inside a word or before an ellipsis.
	distinctive = 8
)

// heading is a line of a configuration file that holds no value. To mask it would garble "no database: refused".
var heading = lazy.Regexp(`^(?:- )?(?:[\w.-]+:|\[[\w. -]+\])$`)

// Secrets is the set of strings that must not reach output. The zero value is ready to use.
type Secrets struct {
	mu    sync.Mutex
	known map[string]*secret
	// These have the secrets by their first and last bytes, so that a search costs little however many there are.
	byStart, byEnd index
	// holders has those with a key, and idle those of them that are not in use, the longest unused first.
	holders map[any]*holder
	idle    []*holder
}

type secret struct {
	text string
	// always is set if nothing can make it public. Otherwise any one of its holders can.
	always  bool
	holders []*holder
}

func (s *secret) private() bool {
	public := func(from *holder) bool { return from.public != nil && from.public(s.text) }
	return s.always || !slices.ContainsFunc(s.holders, public)
}

// Add registers secrets. Each line of a longer one counts too, since logs are cut by line.
func (s *Secrets) Add(secrets ...string) { s.AddUnless(nil, secrets...) }

// AddUnless is Add for strings that may turn out to be public. It asks only about one that a text holds,
// so the answer may be costly. public must not use s.
func (s *Secrets) AddUnless(public func(string) bool, secrets ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(&holder{public: public}, secrets)
}

func (s *Secrets) add(from *holder, secrets []string) {
	if s.known == nil {
		s.known, s.byStart, s.byEnd = map[string]*secret{}, index{}, index{}
	}
	if from.secrets == nil {
		from.secrets = map[*secret]bool{}
	}
	for _, whole := range secrets {
		isFile := strings.Contains(strings.TrimSpace(whole), "\n")
		for line := range strings.Lines(whole) {
			line = strings.TrimSpace(Clean(line))
			if len(line) < shortestSecret || (isFile && heading().MatchString(line)) {
				continue
			}
			entry := s.entry(line)
			if from.public == nil {
				entry.always = true
			} else if !from.secrets[entry] {
				entry.holders, from.secrets[entry] = append(entry.holders, from), true
			}
		}
	}
}

// AddUnlessIn is Add, but for the strings that are part of one of the names.
func (s *Secrets) AddUnlessIn(names []string, secrets ...string) {
	s.AddUnless(PartOf(names), secrets...)
}

// PartOf returns a test for the strings that are part of one of the names.
func PartOf(names []string) func(string) bool {
	return func(secret string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, secret) })
	}
}

func (s *Secrets) entry(line string) *secret {
	if s.known[line] == nil {
		line = strings.Clone(line) // it may be a piece of a large text
		s.known[line] = &secret{text: line}
		s.byStart.add(start(line), s.known[line])
		s.byEnd.add(end(line), s.known[line])
	}
	return s.known[line]
}

// Scrub returns text cleaned, with every secret masked, and all that has the shape of a credential.
// A secret is found in base64 too, behind backslash or percent escapes, and cut short before "...".
func (s *Secrets) Scrub(text string) string { return s.mask(Clean(text), edges{}) }

func (s *Secrets) mask(text string, cut edges) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	hidden := make([]bool, len(text))
	hide := func(from, to int) {
		for i := range len(strings.TrimRight(text[from:to], "\r")) {
			hidden[from+i] = true
		}
	}
	views := []reading{verbatim(text)}
	if strings.Contains(text, "\r") {
		views = append(views, views[0].undo(carriageReturn(), func(string) string { return "" }))
	}
	for _, r := range unquoted(text) {
		findShapes(r.text, func(from, to int) { hide(r.source(from, to)) })
	}
	for _, view := range views {
		if len(s.known) == 0 {
			break
		}
		for _, r := range readings(view.text) {
			s.find(r.text, func(from, to int) { hide(view.source(r.source(from, to))) })
		}
	}
	s.findAtEdges(text, cut, hide)
	var masked strings.Builder
	for i := range len(text) {
		if !hidden[i] {
			masked.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			masked.WriteString(Mask)
		}
	}
	return MaskCredentials(masked.String())
}

// find reports where text holds a secret. The places may overlap.
func (s *Secrets) find(text string, found func(from, to int)) {
	for from := 0; from+shortestSecret <= len(text); from++ {
		for _, candidate := range s.byStart[start(text[from:])] {
			length := sharedStart(text[from:], candidate.text)
			to := from + length
			whole := length == len(candidate.text) && (length >= distinctive || standsAlone(text, from, to))
			cut := length >= distinctive && strings.HasPrefix(text[to:], "...")
			if (whole || cut) && candidate.private() {
				found(from, to)
			}
		}
	}
}

func sharedStart(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

// standsAlone reports whether text[from:to] is more than a piece of a longer word or number.
func standsAlone(text string, from, to int) bool {
	joined := func(a, b byte) bool { return isLetter(a) && isLetter(b) || isDigit(a) && isDigit(b) }
	return (from == 0 || !joined(text[from-1], text[from])) && (to == len(text) || !joined(text[to-1], text[to]))
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
