package catalog

// The libraries that wrap errors. Their Wrap functions pass nil on.
var (
	_ = plain("github.com/pkg/errors github.com/cockroachdb/errors emperror.dev/errors github.com/juju/errors "+
		"github.com/pingcap/errors github.com/rotisserie/eris", map[string]Role{
		"New": NewError, "Errorf Newf": FormatError, "Is": Is, "As": As, "Unwrap": Unwrap, "Cause": Cause,
		"Wrap Wrapf WithStack WithMessage WithMessagef Trace Annotate Annotatef Join CombineErrors Combine": JoinErrors,
		"WrapIf WrapIff WrapWithDetails WithDetails WithStackIf WithStackDepth AddStack":                    JoinErrors,
	})
	_ = plain("golang.org/x/xerrors", map[string]Role{"New": NewError, "Errorf": FormatError, "Is": Is, "As": As, "Unwrap": Unwrap})
	_ = plain("go.uber.org/multierr", map[string]Role{"Append Combine": JoinErrors})
	_ = plain("github.com/hashicorp/go-multierror", map[string]Role{"Append": JoinErrors, "Error.ErrorOrNil": Same})
)
