package observe

// Measure makes one read within a look, and returns the freshness of that read alone.
func (r *Reader) Measure(read func()) Freshness {
	before := r.freshness
	r.freshness = Freshness{}
	read()
	own := r.freshness
	r.freshness = before
	r.note(own.Busy, own.Lost)
	return own
}

// Wake tells the reader's owner to look again.
func (r *Reader) Wake() { r.wake() }
