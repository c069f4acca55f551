package artifacts

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"settled.k8s/module_utils/model/history"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/phrase"
	"settled.k8s/module_utils/text/redact"
)

// addObjects writes objects.yaml and events.txt.
func (b *builder) addObjects(last []state) {
	var text strings.Builder
	var events []*corev1.Event
	missing := 0
	for _, s := range last {
		if b.fields[s.Object] == nil {
			missing++
		} else if event, isEvent := s.Object.(*corev1.Event); isEvent {
			events = append(events, event)
		} else if document := b.document(s, maxObjectsBytes-text.Len()); document != "" {
			text.WriteString(document)
		} else {
			missing++
		}
	}
	if missing > 0 {
		b.leaveOut("%s from %s, which is full at %d MiB", phrase.Count(missing, "object"), objectsFile, maxObjectsBytes>>20)
	}
	b.files[objectsFile] = text.String()
	b.addEvents(events)
}

// document returns an object as YAML, or "" if it needs more room than there is.
func (b *builder) document(s state, room int) string {
	const smallest = 1 << 10
	if room < smallest {
		return ""
	}
	head := "---\n"
	if s.deleted {
		head += "# This one was deleted during the wait.\n"
	}
	data, err := yaml.Marshal(b.masked(s.Object))
	if err != nil || len(head)+len(data) > room {
		return ""
	}
	return head + string(data)
}

func (b *builder) addEvents(events []*corev1.Event) {
	slices.SortStableFunc(events, func(a, b *corev1.Event) int { return verdict.LastSeen(b).Compare(verdict.LastSeen(a)) })
	var rows []string
	size := 0
	for i, event := range events {
		about := event.InvolvedObject
		message, _ := b.masked(event)["message"].(string)
		cells := []string{
			verdict.LastSeen(event).UTC().Format(time.RFC3339), event.Type, event.Reason, fmt.Sprint(max(1, event.Count)),
			object.Ref{Kind: about.Kind, Namespace: about.Namespace, Name: about.Name}.String(),
		}
		for i, cell := range cells {
			cells[i] = phrase.Head(phrase.OneLine(redact.Clean(cell)), 100)
		}
		const widestCells = 350
		if size += widestCells + len(message); size > maxEventsBytes {
			b.leaveOut("the oldest %s from %s", phrase.Count(len(events)-i, "event"), eventsFile)
			break
		}
		rows = append(rows, strings.Join(append(cells, phrase.OneLine(message)), "\t")+"\n")
	}
	slices.Reverse(rows)
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprint(table, "LAST SEEN\tTYPE\tREASON\tCOUNT\tOBJECT\tMESSAGE\n", strings.Join(rows, ""))
	_ = table.Flush() // a builder takes every write
	b.files[eventsFile] = text.String()
}

func (b *builder) addLogs() {
	logs, size := b.History.Logs, 0
	containers := slices.SortedFunc(maps.Keys(logs), func(a, b history.Container) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Pod, b.Pod), cmp.Compare(a.Name, b.Name))
	})
	for i, c := range containers {
		log := b.secrets.ScrubLog(logs[c]) + "\n"
		if size += len(log); size > maxLogsBytes || len(b.files) >= maxFiles/2 {
			b.leaveOut("%s, past the limit of %d MiB", phrase.Count(len(containers)-i, "log"), maxLogsBytes>>20)
			return
		}
		// The number keeps apart two names that are cut alike.
		name := fmt.Sprintf("%s/%d_%s_%s.log", logsFolder, i+1, fitName(c.Pod, 100), fitName(c.Name, 63))
		b.files[name], b.task.Logs = log, append(b.task.Logs, logRecord{name, c.Namespace, c.Pod, c.Name})
	}
}
