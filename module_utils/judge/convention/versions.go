package convention

import (
	"strings"

	"settled.k8s/module_utils/text/lazy"
)

var (
	goalPrefixes      = setOf(`desired target update`)
	seenWords         = setOf(`last observed reconciled applied synced processed`)
	release           = lazy.Regexp(`^v?((\d+)(?:\.\d+)+)`)
	generationAndHash = lazy.Regexp(`^(\d+)-[0-9a-f]{4,}$`)
)

// seenGeneration reads the other spellings of observedGeneration, and a version that is a generation and a hash.
func seenGeneration(name words, value any) int64 {
	if len(name) < 2 || !seenWords[name[0]] {
		return 0
	}
	text, _ := value.(string)
	if parts := generationAndHash().FindStringSubmatch(text); parts != nil && name.last() == "version" {
		value = parts[1]
	} else if name.last() != "generation" || !seenWords[name[len(name)-2]] {
		return 0
	}
	seen, _ := count(value)
	return seen
}

// syncsOnce reports whether the spec asks that no change be taken up, as refreshPolicy: CreatedOnce does.
func (r *reading) syncsOnce() bool {
	return inSpec(r.spec, 0, func(name words, value any) bool {
		text, _ := value.(string)
		never := name.last() == "interval" && text != "" && strings.Trim(text, "0hms") == ""
		return never || (name.last() == "policy" && split(text).last() == "once")
	})
}

// readVersions looks for a status that is at one version and wants another. To be at the right one proves nothing.
func (r *reading) readVersions() {
	fields, generation := r.status.Fields, r.object.GetGeneration()
	for _, key := range sortedKeys(fields) {
		name := split(key)
		if seen := seenGeneration(name, fields[key]); seen > 0 && seen < generation && !r.syncsOnce() {
			r.add(underway, firm, "status.%s is of generation %d, and the spec of %d", key, seen, generation)
		}
		if len(name) != 2 || !goalPrefixes[name[0]] || !versionNouns[name[1]] || name.joined() == "updatestate" {
			continue
		}
		current := "current" + strings.ToUpper(name[1][:1]) + name[1][1:]
		have, want := firstText(fields, current), firstText(fields, key)
		if have != "" && want != "" && !strings.EqualFold(have, want) && !r.partitioned() {
			r.add(underway, minor, "status.%s is %s, and status.%s is %s", current, have, key, want)
		}
	}
	want := release().FindStringSubmatch(firstText(r.spec, "version"))
	for _, key := range []string{"currentVersion", "version"} {
		have := release().FindStringSubmatch(firstText(fields, key))
		if want == nil || have == nil {
			continue
		}
		// Some operators put their own version there. No upgrade explains one of a first spec, or one far from it.
		from, _ := count(have[2])
		to, _ := count(want[2])
		if key == "version" && (generation == 1 || max(from, to) > 2*min(from, to)+1) {
			return
		}
		// A spec that says 8.1 is met by 8.1.4.
		if !strings.HasPrefix(have[1]+".", want[1]+".") && !strings.HasPrefix(want[1]+".", have[1]+".") {
			r.add(underway, firm, "status.%s is %s, and spec.version is %s", key, have[0], want[0])
		}
		return
	}
}
