package convention

import (
	"regexp"
	"slices"
	"strings"
)

var (
	goalPrefixes = setOf(`desired target update`)
	seenWords    = setOf(`last observed reconciled applied synced processed`)
	release      = regexp.MustCompile(`^v?(\d+(?:\.\d+)+)`)
)

// namesSeenGeneration is true of the other spellings of observedGeneration.
func namesSeenGeneration(name words) bool {
	return len(name) > 1 && name.last() == "generation" &&
		!slices.ContainsFunc(name[:len(name)-1], func(word string) bool { return !seenWords[word] })
}

// readVersions looks for a status that is at one version and wants another. To be at the right one proves nothing.
func (r *reading) readVersions() {
	fields := r.status.Fields
	for _, key := range sortedKeys(fields) {
		name := split(key)
		seen, _ := count(fields[key])
		if namesSeenGeneration(name) && seen > 0 && seen < r.generation {
			r.add(underway, firm, "status.%s is %d, and its generation is %d", key, seen, r.generation)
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
	want := release.FindStringSubmatch(firstText(r.spec, "version"))
	for _, key := range []string{"currentVersion", "version"} {
		have := release.FindStringSubmatch(firstText(fields, key))
		if want == nil || have == nil {
			continue
		}
		// A spec that says 8.1 is met by 8.1.4.
		if !strings.HasPrefix(have[1]+".", want[1]+".") && !strings.HasPrefix(want[1]+".", have[1]+".") {
			r.add(underway, firm, "status.%s is %s, and spec.version is %s", key, have[0], want[0])
		}
		return
	}
}
