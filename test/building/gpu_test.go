package building

import (
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

func TestBuildingForTheGPU(t *testing.T) {
	t.Setenv("CUDA_CACHE_DISABLE", "1") // the driver would make a missing home for its own cache
	cltest.AgainOnGPU(t,
		TestUntidySourceBuildsInSilence, TestOptions, TestPointerMismatchIsAWarning, TestImageBuiltInsInOpenCLC12, TestCompileAndLink,
		TestCompilerFailureCostsOneBuild, TestDamagedBinary, TestBinariesOfEveryFormatStillRun,
		TestChangedInputIsNeverServedFromTheCache, TestDamagedCacheHeals, TestManyProcessesCompileOnce, TestNoUsableHome,
		TestSourceBeyondTheSpecification, TestRecursionAroundBarriers, TestRecursionBeyondItsStackFailsTheLaunch,
		TestAConstantHasOneAddress,
	)
}
