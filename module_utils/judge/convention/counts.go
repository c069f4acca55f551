package convention

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"settled.k8s/module_utils/text/lazy"
)

// What a count says of the members that it counts.
var (
	servingWords = setOf(`ready available healthy`)
	updatedWords = setOf(`updated uptodate`)
	lackingWords = setOf(`unavailable unready unhealthy`)
	fillerWords  = setOf(`number num count of current status`)
)

var fraction = lazy.Regexp(`^(\d{1,9}) ?/ ?(\d{1,9})$`)

// readCounts compares each count of ready or updated members with the number that is wanted.
func (r *reading) readCounts(at place, fields map[string]any) {
	spec := r.spec
	if at.depth > 0 {
		spec, at.weight = nil, max(at.weight, minor)
	}
	counted, tracked := false, fields["observedGeneration"] != nil
	for _, key := range sortedKeys(fields) {
		name := split(key)
		noun, plain := nounOf(name)
		if !plain {
			continue
		}
		have, isCount := count(fields[key])
		want, known := wanted(noun, fields, spec)
		text, _ := fields[key].(string)
		parts := fraction().FindStringSubmatch(text)
		if parts != nil {
			have, isCount = count(parts[1])
			want, known = count(parts[2])
		}
		counted = counted || (isCount && name.has(servingWords))
		switch {
		case !isCount, r.resting && have == 0:
		case name.has(lackingWords) && have > 0:
			r.add(unready, at.weight, "%s.%s is %d", at.path, key, have)
		case name.has(lackingWords), !known:
		case name.has(updatedWords) && r.partitioned():
		case have < want && (name.has(servingWords) || name.has(updatedWords)):
			r.add(underway, at.weight, "%s.%s is %d of %d", at.path, key, have, want)
		case have < want:
			r.add(underway, max(at.weight, minor), "%s.%s is %d of %d", at.path, key, have, want)
		case name.has(servingWords) && (want > 0 || tracked || len(counts(spec, cmp.Or(noun, "replicas"))) > 0):
			r.add(good, at.weight, "%s.%s is %d of %d", at.path, key, have, want)
		}
	}
	// Go leaves out a count of 0, but then it leaves out an empty list too. A status with no more than replicas may
	// never have another.
	list, isList := fields["conditions"].([]any)
	want, _ := wanted("replicas", fields, spec)
	_, hasReplicas := count(fields["replicas"])
	tracked = (tracked && (!isList || len(list) > 0)) || fields["updatedReplicas"] != nil
	if at.depth == 0 && hasReplicas && tracked && !counted && want > 0 {
		r.add(underway, faint, "its status counts none of %d replicas as ready", want)
	}
	// A status that is modelled on a Job's counts its active pods.
	active := counts(fields, "active", "running")
	if at.depth == 0 && len(active) > 0 && active[0] > 0 && hasBegun(fields) && !hasEnded(fields) {
		r.add(underway, faint, "it has %d active, and has not finished", active[0])
	}
}

// nounOf returns what a key like readyReplicas or numberReady counts, and false if it is no such key.
func nounOf(name words) (noun string, plain bool) {
	for _, word := range name {
		switch {
		case memberNouns[word] && noun == "":
			noun = word
		case memberNouns[word+"s"] && noun == "":
			noun = word + "s"
		case !servingWords[word] && !updatedWords[word] && !lackingWords[word] && !fillerWords[word]:
			return "", false
		}
	}
	qualified := name.has(servingWords) || name.has(updatedWords) || name.has(lackingWords)
	return noun, qualified || noun == "replicas" || (noun != "" && name[0] == "current")
}

// wanted is the number of members that there should be. The controller's own figure comes first, as it may
// autoscale, unless nothing shows that it has seen the spec.
func wanted(noun string, fields, spec map[string]any) (int64, bool) {
	nouns := []string{noun}
	if noun == "" {
		nouns = append([]string{"", "healthy", "numberscheduled", "replicas"}, slices.Sorted(maps.Keys(memberNouns))...)
	}
	var desired, asked, total []int64
	for _, noun := range nouns {
		desired = append(desired, counts(fields, "desired"+noun, "expected"+noun, "target"+noun)...)
		asked = append(asked, counts(spec, noun)...)
		if noun != "healthy" {
			total = append(total, counts(fields, noun, "total"+noun)...)
		}
	}
	seen, _ := count(fields["observedGeneration"])
	switch {
	case len(desired) > 0 && len(asked) > 0 && seen == 0:
		return max(desired[0], asked[0]), true
	case len(desired) > 0:
		return desired[0], true
	case len(asked) > 0:
		return asked[0], true
	case len(total) > 0:
		return total[0], true
	}
	return 0, false
}

// partitioned reports whether the spec keeps some members at an older revision on purpose.
func (r *reading) partitioned() bool {
	return inSpec(r.spec, 2, func(name words, value any) bool {
		n, _ := count(value)
		text, _ := value.(string)
		return name.joined() == "partition" && (n > 0 || (strings.HasSuffix(text, "%") && text != "0%"))
	})
}

// counts returns the numbers under the names, in whatever case they are spelled.
func counts(fields map[string]any, names ...string) (found []int64) {
	keys := sortedKeys(fields)
	for _, name := range names {
		for _, key := range keys {
			n, isCount := count(fields[key])
			if isCount && name != "" && strings.EqualFold(key, name) {
				found = append(found, n)
			}
		}
	}
	return found
}

func count(value any) (int64, bool) {
	switch value := value.(type) {
	case int64:
		return value, value >= 0
	case float64:
		return int64(value), value >= 0 && value < 1<<53
	case string:
		n, err := strconv.ParseInt(value, 10, 64)
		return n, err == nil && n >= 0
	}
	return 0, false
}
