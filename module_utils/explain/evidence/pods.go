package evidence

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/verdict"
)

// MaskPods masks the Secrets of pods whose words are to be kept, and those of the releases among the results.
// It returns the pods of which that could not be done. The first ones come first where there are too many.
func (c *Collector) MaskPods(ctx context.Context, results []*outcome.Result, pods []*corev1.Pod) map[types.UID]bool {
	var releases []*releaseSecrets
	for _, r := range outcome.Flatten(results) {
		if release, is := r.Listing.Details.(Release); is {
			releases = append(releases, shared(release))
		}
	}
	var subjects []subject
	withheld := map[types.UID]bool{}
	for _, pod := range pods {
		if _, listed := withheld[pod.UID]; !listed {
			s := subject{Releases: releases}
			s.Clues.Findings = []verdict.Finding{{Snapshot: pod, Run: verdict.LatestRun}}
			subjects, withheld[pod.UID] = append(subjects, s), false
		}
	}
	reads := c.maskSecrets(ctx, subjects)
	for _, s := range subjects {
		c.maskInline(s)
		withheld[s.Clues.Findings[0].Snapshot.UID], _ = reads.check(s)
	}
	return withheld
}
