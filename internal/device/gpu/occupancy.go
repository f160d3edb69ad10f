package gpu

import (
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/variant"
)

// Occupancy answers for the code that suits every launch. A concurrent launch falls back on that
// code if the best one for it takes more registers, and so does not fit.
func (k *kernel) Occupancy(items, argLocalBytes uint64) (fit device.Occupant, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	c, err := k.generalCode()
	if err != nil {
		return fit, err
	}
	d := k.program.device
	if fit.Registers, err = d.context.Registers(c.function); err != nil {
		return fit, d.explain(err)
	}
	if fit.PrivateBytes, err = d.context.PrivateBytes(c.function); err != nil {
		return fit, d.explain(err)
	}
	fit.Groups, err = k.residentBlocks(c, items, argLocalBytes)
	return fit, err
}

// The methods below need mu.

func (k *kernel) generalCode() (*code, error) {
	general, _, err := k.variants.Choose(&variant.Wanted{}, &device.Launch{})
	if err != nil {
		return nil, err
	}
	return general.Code, nil
}

func (k *kernel) residentBlocks(c *code, threads, argLocalBytes uint64) (uint64, error) {
	need := uint64(c.sharedBytes) + argLocalBytes
	if need > c.sharedRoom {
		return 0, nil
	}
	if err := k.allowShared(c, need); err != nil {
		return 0, err
	}
	d := k.program.device
	blocks, err := d.context.ResidentBlocks(c.function, uint32(threads), need)
	return blocks, d.explain(err)
}

// fitConcurrent returns a plan whose blocks can all be resident.
func (k *kernel) fitConcurrent(p *plan, l *device.Launch) (*plan, error) {
	groups, units := p.record.Groups[0]*p.record.Groups[1]*p.record.Groups[2], uint64(k.program.device.info.ComputeUnits)
	if groups <= units {
		return p, nil
	}
	blocks, err := k.residentBlocks(p.code, l.Local[0]*l.Local[1]*l.Local[2], l.ArgLocalBytes)
	if err != nil || groups <= blocks*units {
		return p, err
	}
	general := *p
	general.code, err = k.generalCode()
	return &general, err
}
