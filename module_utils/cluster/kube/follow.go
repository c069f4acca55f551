package kube

import (
	"context"
	"io"
	"strconv"

	"settled.k8s/module_utils/model/object"
)

// FollowLog returns the last lines of a container's log, and then what it says until it ends.
func (c *Client) FollowLog(ctx context.Context, pod object.Ref, container string, lines int) (io.ReadCloser, error) {
	return c.get("/api/v1").Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("log").
		Param("container", container).Param("follow", "true").Param("tailLines", strconv.Itoa(lines)).Stream(ctx)
}
