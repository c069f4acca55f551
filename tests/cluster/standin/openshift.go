package standin

import (
	"errors"
	"time"

	"settled.k8s/tests/cluster"
)

const (
	openShiftVersion = "4.18.1"
	// flapLabel makes a ClusterOperator Degraded for two seconds in every four.
	flapLabel = "standin.test/flap"
)

// conditionsOf returns the first condition as True, and the others as False.
func conditionsOf(holds string, others ...string) []tree {
	all := []tree{{"type": holds, "status": "True"}}
	for _, name := range others {
		all = append(all, tree{"type": name, "status": "False"})
	}
	return all
}

// reportSettledCluster writes, once, what an OpenShift 4 cluster at rest says of itself. Tests take it from there.
func (c *controllers) reportSettledCluster() error {
	const image = "release:" + openShiftVersion
	err := c.ensure(cluster.ClusterVersions, "", "version", tree{"spec": tree{"channel": "stable-4.18"}}, tree{
		"observedGeneration": 1, "desired": tree{"version": openShiftVersion, "image": image},
		"history":    []tree{{"state": "Completed", "version": openShiftVersion, "image": image}},
		"conditions": conditionsOf("Available", "Failing", "Progressing"),
	})
	for _, name := range []string{"dns", "insights"} {
		err = errors.Join(err, c.ensure(cluster.ClusterOperators, "", name, tree{"spec": tree{}}, tree{
			"versions":   []tree{{"name": "operand", "version": "1.0.0"}, {"name": "operator", "version": openShiftVersion}},
			"conditions": conditionsOf("Available", "Progressing", "Degraded"),
		}))
	}
	for _, name := range []string{"master", "worker"} {
		rendered := tree{"name": "rendered-" + name + "-1"}
		fields := tree{"spec": tree{"configuration": rendered, "paused": false}}
		err = errors.Join(err, c.ensure(cluster.MachineConfigPools, "", name, fields, tree{
			"observedGeneration": 1, "configuration": rendered, "machineCount": 1, "updatedMachineCount": 1,
			"readyMachineCount": 1, "unavailableMachineCount": 0, "degradedMachineCount": 0,
			"conditions": conditionsOf("Updated", "Updating", "Degraded", "NodeDegraded", "RenderDegraded"),
		}))
	}
	return err
}

// flapOperators leaves an operator healthy once its label says false.
func (c *controllers) flapOperators() {
	for _, operator := range c.all(cluster.ClusterOperators) {
		flaps, labelled := operator.GetLabels()[flapLabel]
		if !labelled {
			continue
		}
		conditions := conditionsOf("Available", "Progressing", "Degraded")
		if flaps == "true" && time.Now().Unix()%4 < 2 {
			conditions[2]["status"] = "True"
		}
		_ = c.report(cluster.ClusterOperators, operator, tree{"conditions": conditions})
	}
}
