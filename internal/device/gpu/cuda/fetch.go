package cuda

import "github.com/heddle-cl/heddle/internal/device/gpu"

// FetchPTX is the kernel of gpu.Fetch. It is written by hand, so that a read never starts the compiler.
const FetchPTX = `.version 7.0
.target sm_70
.address_size 64

.visible .entry heddle_fetch(.param .align 8 .b8 fetch[16])
{
	.reg .b32 %thread, %word;
	.reg .b64 %to, %from, %slot;
	ld.param.u64 %to, [fetch];
	ld.param.u64 %from, [fetch+8];
	mov.u32 %thread, %tid.x;
	mad.wide.u32 %to, %thread, 8, %to;
	mad.wide.u32 %from, %thread, 4, %from;
	ld.global.u32 %word, [%from];
	fence.acq_rel.sys;
	mov.b64 %slot, {%word, 1};
	st.relaxed.sys.global.u64 [%to], %slot;
	ret;
}
`

func (c *context) LoadFetch() (gpu.Function, error) {
	cubin, err := c.Assemble([]byte(FetchPTX))
	if err != nil {
		return 0, err
	}
	m, err := c.Load(cubin)
	if err != nil {
		return 0, err
	}
	return c.Function(m, "heddle_fetch")
}
