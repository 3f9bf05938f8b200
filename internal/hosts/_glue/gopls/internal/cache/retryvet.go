package cache

// projectDir returns the folder in which a user would run retryvet: the module
// or workspace of the view, unless the editor has opened only a part of it.
func (s *Snapshot) projectDir() string {
	if root := s.View().Root(); !root.Encloses(s.Folder()) {
		return root.Path()
	}
	return s.Folder().Path()
}
