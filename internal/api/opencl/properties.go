package opencl

import (
	"math"

	"github.com/heddle-cl/heddle/internal/cl"
)

// eachProperty visits a copied list of pairs. A name that comes twice fails with the given code.
func eachProperty(list []uint64, invalid cl.Code, visit func(name cl.Enum, value uint64) error) error {
	for i := 0; i+1 < len(list); i += 2 {
		if list[i] > math.MaxUint32 {
			return fail(invalid, "%#x is not the name of a property", list[i])
		}
		name := cl.Enum(list[i])
		for earlier := 0; earlier < i; earlier += 2 {
			if list[earlier] == list[i] {
				return fail(invalid, "the property %v is given twice", name)
			}
		}
		if err := visit(name, list[i+1]); err != nil {
			return err
		}
	}
	return nil
}

func unknownProperty(invalid cl.Code, name cl.Enum) error {
	return fail(invalid, "%v is not a property that this call supports", name)
}

func checkProperty(valid bool, invalid cl.Code, name cl.Enum, value uint64) error {
	if !valid {
		return fail(invalid, "%#x is not a valid value of %v", value, name)
	}
	return nil
}
