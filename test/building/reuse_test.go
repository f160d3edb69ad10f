package building

import (
	"fmt"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

// The compiler reuses machine code between programs whose kernel optimises to the same.
func TestSimilarProgramsKeepTheirOwnMeaning(t *testing.T) {
	alone(t, []string{"HEDDLE_CACHE=off"}, func(e *cltest.Env) {
		for _, form := range []string{
			storing("%d"),
			"int f(void) { return %d; }\n" + storing("f()"),
			"constant int table[] = {%d, 0, 0};\n" + storing("table[get_global_id(0)]"),
			"global int variable = %d;\n" + storing("variable"),
			"kernel void k(global int *out) { volatile local char a[%d], b[1]; *a = *b = 0; *out = sizeof a + *a + *b; }",
		} {
			for i, value := range []int32{7, 8, 7, 100, 8} {
				expect(e, e.Build(fmt.Sprintf(form, value), fmt.Sprintf("-cl-std=CL3.0 -D UNUSED=%d", i)), value)
			}
		}
	})
}
