package logline

import (
	"slices"

	"settled.k8s/module_utils/text/lazy"
)

// A command that gives up says at most this many lines, from its complaint on.
const lastWords = 4

// commandName matches how a Unix command signs its lines: "tail: ", "/bin/tar: ", "tar (child): ".
var commandName = lazy.Regexp(`^([a-z/.][\w/.+-]*)(?: \(child\))?: `)

// signer returns the command that wrote an entry, or "". A level is no command.
func signer(e entry) string {
	if len(e.says) != 1 || e.weight > suspect {
		return ""
	}
	name := commandName().FindStringSubmatch(e.says[0])
	if name == nil || named(name[1]) != unmarked {
		return ""
	}
	return name[1]
}

// withLastWords makes one entry of a command's complaint and the lines with which that command ends the log.
// "tail: no files" is no sign that it has got over "tail: can't open".
func withLastWords(all []entry) []entry {
	end := len(all)
	for end > 0 && all[end-1].weight == aftermath {
		end--
	}
	start := end
	for i := end - 1; i >= max(0, end-lastWords) && signer(all[i]) != "" && signer(all[i]) == signer(all[end-1]); i-- {
		if all[i].weight == suspect {
			start = i
		}
	}
	if end-start < 2 {
		return all
	}
	joined := entry{says: slices.Clone(all[start].says), weight: suspect}
	for _, e := range all[max(start+1, end-mostLines+1):end] {
		joined.says = append(joined.says, e.says...)
	}
	return slices.Replace(all, start, end, joined)
}
