package redact

import (
	"slices"
)

// The secrets of this many holders that are no longer in use stay masked. What has just gone may be quoted yet.
const idleHolders = 100

// holder is an object in which secrets were found, such as a Secret or a Helm record.
type holder struct {
	// key is nil for one that is never forgotten.
	key any
	// public is nil while it is idle, since the test may hold a whole manifest.
	public  func(string) bool
	secrets map[*secret]bool
}

// AddFrom is AddUnless for what was found in an object that may be read again, or go away. Any comparable value
// names it. public replaces its earlier test, and its earlier secrets stay.
func (s *Secrets) AddFrom(key any, public func(string) bool, secrets ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.holders == nil {
		s.holders = map[any]*holder{}
	}
	from := s.holders[key]
	if from == nil {
		from = &holder{key: key}
		s.holders[key] = from
	} else if from.public == nil {
		s.idle = slices.DeleteFunc(s.idle, func(each *holder) bool { return each == from })
	}
	from.public = public
	s.add(from, secrets)
}

// Holds reports whether a holder has been added, and not been released since.
func (s *Secrets) Holds(key any) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.holders[key] != nil && s.holders[key].public != nil
}

// Release makes idle the holders that are not in use, and forgets those that have been idle longest.
// It is for a watch that never ends.
func (s *Secrets) Release(inUse map[any]bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = slices.DeleteFunc(s.idle, func(from *holder) bool { return inUse[from.key] })
	idle := map[*holder]bool{}
	for _, from := range s.idle {
		idle[from] = true
	}
	for key, from := range s.holders {
		if !inUse[key] && !idle[from] {
			from.public, s.idle = nil, append(s.idle, from)
		}
	}
	extra := max(0, len(s.idle)-idleHolders)
	for _, from := range s.idle[:extra] {
		s.forget(from)
	}
	s.idle = slices.Delete(s.idle, 0, extra)
}

func (s *Secrets) forget(from *holder) {
	delete(s.holders, from.key)
	for each := range from.secrets {
		each.holders = slices.DeleteFunc(each.holders, func(other *holder) bool { return other == from })
		if each.always || len(each.holders) > 0 {
			continue
		}
		delete(s.known, each.text)
		s.byStart.remove(start(each.text), each)
		s.byEnd.remove(end(each.text), each)
	}
}
