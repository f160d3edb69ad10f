package cpu

import (
	"math"
	"sync"
	"time"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device/cpu/pool"
	"github.com/heddle-cl/heddle/internal/profile"
	"github.com/heddle-cl/heddle/internal/settings"
	"github.com/heddle-cl/heddle/internal/variant"
)

const (
	// The best code takes about so long to compile.
	compileTime, compileTimePerInstruction = 12 * time.Millisecond, 80 * time.Microsecond
	// launchShare is the part of that time which one launch may spend in quick code. A longer one waits
	// for the best code, so that the launches after it, which a program may time, get that at once.
	launchShare = 4
	// mostQuickItems is more than quick code ever runs in that time.
	mostQuickItems = 1 << 20
	// quickSlowdown is how many times as long as the best code quick code may take.
	quickSlowdown = 32
	// mostQuickPlans bounds the ranges for which one variant's quick code is used.
	mostQuickPlans = 256
)

// The values of HEDDLE_CPU_TIERS.
const (
	tiersOn     = "on"
	tiersOff    = "off"
	tiersQuick  = "quick"
	tiersSwitch = "switch"
)

var tiers = sync.OnceValue(func() string {
	// A profile is for the speed of kernels, which quick code would hide.
	if variant.Mode(specialise()) == variant.Eager || profile.On {
		return tiersOff
	}
	// A short process would lose what the passes of the best code print.
	mode := settings.CPUTiers.Get()
	if mode == tiersOn && (settings.DumpPasses.Get() != "" || settings.TimePasses.Get()) {
		return tiersOff
	}
	return mode
})

// mayStartQuickly reports whether a launch can gain from quick code, and cannot lose much.
func (k *kernel) mayStartQuickly(r *request, local [3]uint64) bool {
	d, uses := k.program.device, k.description.Uses
	if !k.hasQuickCode(r) {
		return false
	}
	if tiers() == tiersQuick || tiers() == tiersSwitch {
		return true
	}
	items := r.global[0] * r.global[1] * r.global[2]
	// Nothing stops a group that has started, and a loop can make it as long as any compilation.
	// In quick code it must then take no longer than the whole launch takes in the best.
	groups := items
	if uses.Has(abi.UsesGroups) {
		groups /= local[0] * local[1] * local[2]
	}
	return items <= mostQuickItems && (!uses.Has(abi.UsesLoops) || groups >= quickSlowdown*uint64(d.info.ComputeUnits))
}

func (k *kernel) hasQuickCode(r *request) bool {
	general := &k.program.device.request
	return tiers() != tiersOff && !r.concurrent && !k.description.Debug && general.Checks == abi.CheckNothing && !general.Schedule.Scalar
}

// handover takes the launches of one quick variant to the best code.
type handover struct {
	mu      sync.Mutex
	upgrade *pool.Upgrade
	// plans is nil once the best code has come. Tasks may refer to the plans' successors until the program is closed.
	plans map[request]*plan
}

// quickStart is what a plan with quick code has besides.
type quickStart struct {
	pool.Switch
	handover *handover
	// next is the same plan with the best code, or nil until that has come. It is guarded by handover.mu.
	next *plan
}

// successor returns the plan with the best code, or nil.
func (q *quickStart) successor() *plan {
	q.handover.mu.Lock()
	defer q.handover.mu.Unlock()
	return q.next
}

// switchFor says how a command's launch gets to the best code. A command that is profiled, or on a
// real-time queue, waits for that before it starts: the application will rely on its time.
func (q *quickStart) switchFor(timed bool) pool.Switch {
	how := q.Switch
	if timed && !how.Forced {
		how.Most = 0
	}
	return how
}

// quickPlan completes a plan whose variant has an Upgrade. It returns nil if the launch must wait for that.
func (k *kernel) quickPlan(asked plan) *plan {
	v := asked.variant
	// One thread runs quick code, in groups of its own, so no work-item may wait for another.
	if v.Code.Yields {
		return nil
	}
	h := k.program.handoverFor(k, v)
	if h == nil {
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if known := h.plans[asked.request]; known != nil || h.plans == nil || len(h.plans) >= mostQuickPlans {
		return known
	}
	p, tiled := asked, !asked.uses.Has(abi.UsesGroups)
	if tiled {
		p.local = [3]uint64{1, 1, 1}
	}
	if k.complete(&p) != nil {
		return nil
	}
	p.kernel.Bounded = false
	p.quick = &quickStart{handover: h, Switch: pool.Switch{To: h.upgrade.NewSuccessor(), Tiled: tiled, Most: math.MaxUint64}}
	if tiers() == tiersSwitch {
		p.quick.Most, p.quick.Forced = p.groupCount()*2/5+1, true
	}
	h.plans[p.request] = &p
	return &p
}

// handoverFor returns nil if memory has run out.
func (p *program) handoverFor(k *kernel, quick *variant.Variant[code]) *handover {
	p.mu.Lock()
	defer p.mu.Unlock()
	if h := p.handovers[quick]; h != nil {
		return h
	}
	expected := compileTime + compileTimePerInstruction*time.Duration(quick.Code.Instructions)
	upgrade := pool.NewUpgrade(expected/launchShare, expected)
	if upgrade == nil {
		return nil
	}
	h := &handover{upgrade: upgrade, plans: map[request]*plan{}}
	p.handovers[quick] = h
	go func() { h.arrive(k, quick.Upgrade.Await()) }()
	return h
}

// arrive gives each plan its successor, and lets the tasks that wait go on.
func (h *handover) arrive(k *kernel, best *variant.Variant[code]) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, p := range h.plans {
		next := &plan{request: p.request, local: p.local, variant: best, uses: p.uses}
		if p.quick.Tiled {
			next.local = k.tile(next)
		}
		if k.complete(next) != nil {
			*next = *p // Only the quick code has room for its scratch.
			next.quick = nil
		}
		p.quick.To.Set(next.kernel, next.local, p.request.global[0]*p.request.global[1]*p.request.global[2])
		p.quick.next = next
	}
	h.plans = nil
	h.upgrade.Arrive()
}
