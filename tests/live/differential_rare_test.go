package live_test

import "testing"

// told numbers the turns of a history that is written out, each of which is by Helm 3.
func told(turns ...turn) story {
	for n := range turns {
		turns[n].number, turns[n].helm = n+1, 3
	}
	return turns
}

// The generator seldom makes these, so they are put to the same oracle every time.
func TestRepairOfRareHistories(t *testing.T) {
	t.Parallel()
	type set = map[item]slots
	takes := func(i item) []meddling {
		return []meddling{{item: i, taken: true, slots: slots{"other": "other"}, ingredient: "taken"}}
	}
	writes := func(i item, slot string) []meddling {
		return []meddling{{item: i, slots: slots{slot: "app"}, ingredient: "app key"}}
	}
	for name, h := range map[string]story{
		"another release installs the claim of a revision that applied nothing": told(
			turn{fate: succeeds, objects: set{settingsItem: {}}},
			turn{fate: failsInPreHook, objects: set{settingsItem: {}, dataItem: {}}, then: takes(dataItem)},
			turn{fate: killedAfterApply, objects: set{settingsItem: {"one": "v3"}}},
		),
		"a revision that applied nothing lacks what the application writes to": told(
			turn{fate: succeeds, objects: set{settingsItem: {}}, then: writes(settingsItem, "app")},
			turn{fate: failsInPreHook, objects: set{loginItem: {}}},
			turn{fate: killedAfterApply, objects: set{settingsItem: {"label": "v3"}}},
		),
		"an undone revision adopts an object that is older than the good one": told(
			turn{fate: succeeds, objects: set{settingsItem: {}}},
			turn{fate: failsInPostHook, objects: set{settingsItem: {}, extraItem: {}}, then: writes(extraItem, "app")},
			turn{fate: succeeds, objects: set{settingsItem: {"one": "v3"}}},
			turn{fate: killedAfterApply, objects: set{settingsItem: {}, extraItem: {}}},
		),
		"an object that no revision changed has drifted": told(
			turn{fate: succeeds, objects: set{settingsItem: {"one": "v1"}}},
			turn{fate: killedAfterApply, objects: set{settingsItem: {"one": "v1"}, extraItem: {}},
				then: writes(settingsItem, "one")},
		),
		"a map that an undone revision added holds a key of another release": told(
			turn{fate: succeeds, objects: set{settingsItem: {}}, then: takes(settingsItem)},
			turn{fate: killedAfterApply, objects: set{settingsItem: {"two": "v2"}}},
		),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			compareWithHelm(t, h, sceneKinds, newTally(), newTally(), newTally())
		})
	}
}
