package doctor

import (
	"os"
	"strings"
)

// AllowList is the variable that replaces DPC++'s own list of the devices that SYCL programs may see.
const AllowList = "SYCL_DEVICE_ALLOWLIST"

func checkAllowList() Finding {
	const subject, remedy = "sycl", "run: export " + AllowList + "="
	switch list, set := os.LookupEnv(AllowList); {
	case !set:
		return Finding{subject, Note, "DPC++ hides every OpenCL driver but Intel's while " + AllowList + " is not set", remedy}
	case list != "" && !strings.Contains(list, "Heddle"):
		return Finding{subject, Note, AllowList + " does not name Heddle, and may hide it from DPC++ programs", remedy}
	}
	return Finding{subject, OK, "DPC++ programs may see Heddle", ""}
}
