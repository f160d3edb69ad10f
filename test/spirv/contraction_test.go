package spirv_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

// The numbers are small integers, so each result is exact whether or not operations are fused.
func TestRandomArithmeticThatMayContract(t *testing.T) {
	e := cltest.New(t)
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		values, decorations := []int32{0, 3, -7}, ""
		body := "%old = OpLoad %int %out\n%v0 = OpConvertSToF %float %old\n%a = OpConvertSToF %float %three\n%v1 = OpFAdd %float %v0 %a\n" +
			"%b = OpConvertSToF %float %minus7\n%v2 = OpFAdd %float %v0 %b\n"
		for len(values) < 14 {
			last := len(values) - 1
			x, y, op := last, random.IntN(last), random.IntN(3)
			if random.IntN(2) == 0 {
				x, y = y, x
			}
			exact := [...]int64{int64(values[x]) * int64(values[y]), int64(values[x] + values[y]), int64(values[x] - values[y])}[op]
			if max(exact, -exact) > 1<<23 {
				continue
			}
			body += fmt.Sprintf("%%v%d = %s %%float %%v%d %%v%d\n", last+1, [...]string{"OpFMul", "OpFAdd", "OpFSub"}[op], x, y)
			decorations += fmt.Sprintf("OpDecorate %%v%d FPFastMathMode Fast\n", last+1)
			values = append(values, int32(exact))
		}
		expect(e, module(e, decorations, "", body+"%result = OpConvertFToS %int %v13"+store("result")), values[13])
	}
}
