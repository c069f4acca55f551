package replay

// Forget drops the cluster's own account of its requests, for a test that measures the heap.
func (c *Cluster) Forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.requests, c.asked = nil, map[string]int{}
}
