package paths

// Next returns the steps that can directly follow s.
func (s *Step) Next() []*Step { return s.next }
