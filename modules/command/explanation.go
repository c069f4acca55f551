package command

import (
	"fmt"
	"strings"

	"settled.k8s/module_utils/explain/report"
	"settled.k8s/module_utils/model/verdict"
)

var judgeNames = map[verdict.Authority]string{
	verdict.ByUser:       "your own rule or expectations",
	verdict.ByRule:       "a built-in rule",
	verdict.ByConvention: "conventions, since the kind has no rule",
	verdict.ByExistence:  "its existence alone",
}

// explanations prints each object with its parts indented below it.
func explanations(all []report.Explanation, indent string) string {
	var b strings.Builder
	for _, e := range all {
		field := func(label, text string) {
			if text != "" {
				fmt.Fprintf(&b, "%s  %-11s %s\n", indent, label, text)
			}
		}
		answer := e.State
		if e.Reason != "" {
			answer += " (" + string(e.Reason) + ")"
		}
		if !e.Counts {
			answer += ", which only explains"
		}
		fmt.Fprintf(&b, "%s%s: %s\n", indent, e.Object, answer)
		field("Message:", e.Msg)
		field("Judged by:", judgeNames[e.JudgedBy])
		field("Ready when:", e.Rule)
		field("Source:", e.Source)
		label := "Evidence:"
		for _, line := range e.Evidence {
			field(label, line)
			label = ""
		}
		b.WriteString(explanations(e.Parts, indent+"  "))
	}
	return b.String()
}
