package report

import (
	"cmp"
	"fmt"
	"slices"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/phrase"
)

const (
	reportLines = 12
	reportWidth = 400
)

// Layout is a report before it is fitted into lines: a title, and a few rows below.
type Layout struct {
	Title    string
	Rows     []Row
	Commands ansible.Commands
}

// Row is one line of a report. One without a label goes on from the row before.
type Row struct {
	Label, Text string
	rank        rank
}

// rank says which rows go if the report would be too long: the highest first.
type rank int

const (
	essential rank = iota
	// The last of the telling lines of a log has its root cause, and the one before has what that led to.
	ofRootCause
	ofTerminationMessage
	ofPlace
	ofException
	ofDetail
	ofUndo
	ofContext
)

// The labels of the rows that are commands.
const next, undo = "Next", "Undo"

func (row Row) isCommand() bool { return row.Label == next || row.Label == undo }

// labelled makes rows of lines that belong together. Each has its rank in turn, and the last rank serves for the rest.
func labelled(label string, lines []string, ranks ...rank) (rows []Row) {
	for i, line := range lines {
		if line != "" {
			rows, label = append(rows, Row{label, line, ranks[min(i, len(ranks)-1)]}), ""
		}
	}
	return rows
}

// quoted makes rows of a container's telling lines, which give way from the first on.
func quoted(label string, lines []string, last rank) []Row {
	rows := labelled(label, lines, ofContext)
	for i, r := range []rank{last, ofException} {
		if i < len(rows) {
			rows[len(rows)-1-i].rank = r
		}
	}
	return rows
}

// Style says how a part of a report is to stand out.
type Style int

// The styles.
const (
	Alarm Style = iota
	Label
	Command
)

// Plain is the paint of a console without colour.
func Plain(_ Style, text string) string { return text }

// Lines lays the report out after a word such as "failed". It returns nil for an empty one.
func (r Layout) Lines(word string, code reason.Code, paint func(Style, string) string) []string {
	if r.Title == "" {
		return nil
	}
	lines := []string{paint(Alarm, fmt.Sprintf("%s (%s):", word, code)) + " " + r.Title}
	for _, row := range r.fitting() {
		label, text := row.Label, phrase.Middle(row.Text, reportWidth)
		if row.isCommand() {
			text = paint(Command, row.Text)
		}
		if label != "" {
			label += ":"
		}
		lines = append(lines, "  "+paint(Label, fmt.Sprintf("%-9s", label))+text)
	}
	return lines
}

// fitting returns the rows that there is room for below the title.
func (r Layout) fitting() []Row {
	rows := slices.Clone(r.Rows)
	for len(rows) >= reportLines {
		i := slices.Index(rows, slices.MaxFunc(rows, func(a, b Row) int { return cmp.Compare(a.rank, b.rank) }))
		if i+1 < len(rows) && rows[i+1].Label == "" {
			rows[i+1].Label = rows[i].Label
		}
		rows = slices.Delete(rows, i, i+1)
	}
	return rows
}

// WithNotes returns the report with what the task has done since its verdict. The commands from before then, which
// end a report, no longer apply.
func (r Layout) WithNotes(label string, notes []string) Layout {
	if len(notes) == 0 || r.Title == "" {
		return r
	}
	commands := slices.IndexFunc(r.Rows, Row.isCommand)
	if commands >= 0 {
		r.Rows = r.Rows[:commands]
	}
	r.Commands = ansible.Commands{}
	r.Rows = slices.Concat(r.Rows, labelled(label, notes, essential, ofDetail, ofContext))
	return r
}
