package model

// The questions below find the code that answers for a fault which shows in several places.

// Holder names the function that holds the retry or sets its client up, as "pkg.F". It is "" if that is unknown.
func (s *Site) Holder() string { return s.holder }

// UserOf names the function whose work a layer beneath the retry repeats. That
// is the layer itself, unless it is a helper to which another function hands that work.
func (s *Site) UserOf(layer Layer) string {
	return ask(s, "user of "+layer.Name, func(runs []*classification) string {
		for _, outer := range runs {
			for _, c := range outer.op.Within(outer.cycle) {
				if _, handed := c.Supplier(outer.op); c.Name == layer.Name && handed != c.At && handed.Known() && !handed.Own() {
					return handed.Func()
				}
			}
		}
		return layer.Name
	})
}
