package building

import (
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

func TestBuildingForTheGPU(t *testing.T) {
	cltest.AgainOnGPU(t,
		TestUntidySourceBuildsInSilence, TestOptions, TestPointerMismatchIsAWarning, TestImageBuiltInsInOpenCLC12, TestCompileAndLink,
		TestCompilerFailureCostsOneBuild, TestDamagedBinary, TestBinariesOfEveryFormatStillRun,
		TestChangedInputIsNeverServedFromTheCache, TestDamagedCacheHeals, TestManyProcessesCompileOnce, TestNoUsableHome,
	)
}
