package observe

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"settled.k8s/module_utils/model/object"
)

// Old members of a series get trimmed, so a missing number does not prove the end.
const (
	seriesStart = 300 // how far to look for the first member
	seriesGap   = 100 // how many numbers in a row must be missing on the first search
	seriesStep  = 2   // and on each later one
	// A later search reads the newest two members, and those that may follow.
	seriesPoll = 2 + seriesStep
)

// series is what is known of numbered objects that may be read but not listed.
type series map[int]object.Object

// getSeries finds the members by name. Only the newest ones change, so later polls read just those.
func (s *stream) getSeries(ctx context.Context) error {
	known, _ := s.learned.series.Load().(series)
	found := series{}
	from, until, gap := 1, seriesStart, seriesGap
	if len(known) > 0 {
		newest := slices.Max(slices.Collect(maps.Keys(known)))
		from, until, gap = max(1, newest-1), newest+seriesStep, seriesStep
		for number, member := range known {
			if number < from {
				found[number] = member
			}
		}
	}
	for from <= until {
		batch, err := s.getRange(ctx, from, min(until, 2*from))
		if err != nil {
			return err
		}
		from = min(until, 2*from) + 1
		for number, member := range batch {
			found[number], until = member, max(until, number+gap)
		}
	}
	if !sets.KeySet(found).IsSuperset(sets.KeySet(known)) {
		s.learned.series.Store(series{})
		return s.getSeries(ctx)
	}
	if len(found) == 0 {
		resource := s.query.GroupVersionResource().GroupResource()
		const message = "none of %s1 to %d exists, and only the right to list can show that there is no later one"
		return apierrors.NewForbidden(resource, "", fmt.Errorf(message, s.query.Series, seriesStart))
	}
	s.learned.series.Store(found)
	s.loaded(slices.Collect(maps.Values(found)), true)
	return nil
}

func (s *stream) getRange(ctx context.Context, from, to int) (series, error) {
	members := make([]object.Object, to-from+1)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i := range members {
		q := s.query
		q.Name = q.Series + strconv.Itoa(from+i)
		group.Go(func() error {
			member, err := s.server.Get(ctx, q)
			if apierrors.IsNotFound(err) {
				return nil
			}
			members[i] = member
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	found := series{}
	for i, member := range members {
		if member != nil {
			found[from+i] = member
		}
	}
	return found, nil
}
