package policy

type Policy struct{ Attempts int }

var Default = Policy{Attempts: 30}

func Do(p Policy, op func() error) (err error) {
	if p.Attempts <= 0 {
		p = Default
	}
	for range p.Attempts {
		if err = op(); err == nil {
			break
		}
	}
	return err
}

func Nine(op func() error) (err error) {
	for range 9 {
		if err = op(); err == nil {
			break
		}
	}
	return err
}
