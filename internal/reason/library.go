package reason

// Why a fix cannot configure a library.
const (
	NoOption     Code = "no-option"     // the library has no setting for it, or none that fits where the code gives them
	SharedPolicy Code = "shared-policy" // other code uses the same policy or client
	SideEffect   Code = "side-effect"   // the setting would change more than the fault
)
