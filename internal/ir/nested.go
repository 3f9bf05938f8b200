package ir

import (
	"go/types"
	"strings"

	"github.com/retryvet/retryvet/internal/catalog"
)

// nestedKey returns the config key of a field that the catalog names by a path through
// anonymous structs, such as Config.Producer.Retry.Max. For a struct on the way it returns Inherit.
func nestedKey(field *types.Var) catalog.ConfigKey {
	if field.Pkg() == nil || catalog.Find(field.Pkg().Path()) == nil {
		return ""
	}
	for path, key := range catalog.Find(field.Pkg().Path()).Fields {
		if strings.Count(path, ".") < 2 {
			continue
		}
		names := strings.Split(path, ".")
		obj := field.Pkg().Scope().Lookup(names[0])
		for i := 1; obj != nil && i < len(names); i++ {
			if obj, _, _ = types.LookupFieldOrMethod(obj.Type(), true, nil, names[i]); obj == field && i == len(names)-1 {
				return key
			} else if obj == field {
				return catalog.Inherit
			}
		}
	}
	return ""
}
