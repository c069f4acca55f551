package verdict

import (
	"fmt"
	"slices"

	"settled.k8s/module_utils/text/phrase"
)

// Statement is what a verdict says of its subject. Only Text joins its clauses, and nothing takes them apart again.
type Statement struct {
	// Revision is "revision 5", or empty. What goes on from it: "cannot create its pods".
	Revision, What string
	// Provisional is set if What says only how far the pods have come, so that a cause may replace it.
	Provisional bool
	// Why follows a colon, and is the console's Cause. It has marks only if it was given as Words.
	Why Words
	// Tail comes last, with its own punctuation: "; delete that pod".
	Tail string
	// Counted is set if the rollout's tally follows What, or with countsLast Why.
	Counted, countsLast bool
}

// Because returns v with the cause of what it says. An empty one is left out.
func (v Verdict) Because(why any) Verdict {
	words, marked := why.(Words)
	if !marked {
		text := fmt.Sprint(why)
		words = Words{text: text, Own: text}
	}
	v.Says.Why = words
	return v
}

// Counted returns v as about a revision, which may be empty, and with its tally after what it has said so far.
func (v Verdict) Counted(revision string) Verdict {
	v.Says.Revision, v.Says.Counted, v.Says.countsLast = revision, true, v.Says.Why.text != ""
	return v
}

// Then returns v with more to say at the end.
func (v Verdict) Then(format string, args ...any) Verdict {
	v.Says.Tail += fmt.Sprintf(format, args...)
	return v
}

// Text reads "revision 5 is crash-looping (0 of 3 ready)".
func (v Verdict) Text() string {
	s, tally := v.Says, ""
	if s.Counted && v.Rollout.Tally != "" {
		tally = " (" + phrase.Join("; ", v.Rollout.Tally, v.Rollout.StillServing) + ")"
	}
	if s.countsLast {
		s.Why.text += tally
	} else {
		s.What += tally
	}
	return s.String()
}

// String is Text without the tally.
func (s Statement) String() string {
	return phrase.Join(": ", phrase.Join(" ", s.Revision, s.What), s.Why.text) + s.Tail
}

// Words is a text that knows which of its parts are whose, so that nobody has to search it.
type Words struct {
	text string
	// Own has what the product says in it, without what differs from pod to pod. Quote has what the cluster says.
	Own, Quote string
}

func (w Words) String() string { return w.text }

// Quote marks the cluster's own words.
func Quote(text string) Words { return Words{text: text, Quote: text} }

// Incidental marks what does not tell one cause from another, such as a count of restarts.
func Incidental(text string) Words { return Words{text: text} }

// Say formats Words. Of its arguments, those that are Words keep their marks.
func Say(format string, args ...any) Words {
	w, own := Words{text: fmt.Sprintf(format, args...)}, slices.Clone(args)
	for i, arg := range args {
		if part, is := arg.(Words); is {
			own[i], w.Quote = part.Own, phrase.Join("\n", w.Quote, part.Quote)
		}
	}
	w.Own = fmt.Sprintf(format, own...)
	return w
}

// Add appends to w, as Say formats.
func (w *Words) Add(format string, args ...any) { *w = Say("%s%s", *w, Say(format, args...)) }

// Because returns w with the cluster's reason after a colon, if it has given one.
func (w Words) Because(quote string) Words {
	if w.text != "" && quote != "" {
		w.Add(": ")
	}
	return Say("%s%s", w, Quote(quote))
}
