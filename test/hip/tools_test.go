package hip

import "testing"

func TestTools(t *testing.T) {
	t.Parallel()
	plain, described := compile(t, "testdata/tools.hip"), compile(t, "testdata/tools.hip", "-g")
	for name, c := range map[string]struct {
		command  []string
		patterns []string
	}{
		"fault": {
			[]string{"trace", "--", plain, "-1"},
			[]string{`(?m)^hipErrorIllegalAddress$`, `kernel gather<float>: .*tools\.hip:7`},
		},
		"trace": {
			[]string{"trace", "--", plain, "0"},
			[]string{`hipMemset\(.*256.*\) = hipSuccess`, `launch gather<float><<<.*\(to=.*places=`},
		},
		"profile": {[]string{"profile", "-o", t.TempDir() + "/profile.json", "--", plain, "0"}, []string{`gather<float> +1 `, `hipMalloc +3 `}},
		"check":   {[]string{"check", "--", plain, "64"}, []string{`tools\.hip:7`, `argument 'from'`, `1 mistake found`}},
		"clean":   {[]string{"check", "--", described, "63"}, []string{`no mistakes found`}},
		"explain": {[]string{"explain", plain}, []string{`gather<float>: vectors of`, `tools\.hip:7 +gather`}},
		"launched": {
			[]string{"explain", "--", plain, "0"},
			[]string{`gather<float>: 100.0% .* 1 launch\n  range 64 x 1 x 1, work-group 32 x 1 x 1\n`, `  from = 256 bytes\n`, `tools\.hip:7: .*from\[.*\n +gather`},
		},
		"generated": {
			[]string{"explain", "--", compile(t, "testdata/generated.hip")},
			[]string{`(?m)^  made\.hip:2: to\[threadIdx.x \* threadIdx.x\] = 1;\n +scatter`},
		},
		"source": {[]string{"explain", "testdata/tools.hip", "-k", "gather"}, []string{`tools\.hip:7 +gather`}},
		"debug": {
			[]string{"debug", "--batch", "-x", "break tools.hip:8 -force-condition if i == 37", "-x", "run", "-x", "print value", "-x", "print places[63]", "--", described, "9"},
			[]string{`Breakpoint 1.* gather<float> .*tools\.hip:8`, `\$1 = 0\n\$2 = 9`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			output, _ := try(t, "", onCPU, append([]string{heddle}, c.command...)...)
			for _, pattern := range c.patterns {
				expect(t, output, pattern)
			}
		})
	}
}
