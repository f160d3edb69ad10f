package oracle

import "encoding/binary"

type space int

const (
	privateSpace space = iota
	localSpace
	globalSpace
)

// object is a variable or a memory. An address holds its number above a biased offset, so that a
// pointer may leave it in either direction and come back.
type object struct {
	name  string
	space space
	// Contents is empty for a private variable, which lies at start in each work-item's own.
	Contents
	start, size int
	before      int64
	readOnly    bool
	image       *Image
	history     []history // of each byte, when looking for races
}

const offsetBits = 44

func addressOf(number int) uint64 { return uint64(number+1)<<offsetBits + 1<<(offsetBits-1) }

// add returns the address of a new object.
func (m *machine) add(o *object) uint64 {
	m.objects = append(m.objects, o)
	return addressOf(len(m.objects) - 1)
}

// locate finds size bytes at an address.
func (it *item) locate(address uint64, size, align int) (o *object, offset int) {
	number := int(address>>offsetBits) - 1
	if number < 0 || number >= len(it.objects) {
		refuse("an access through a wild pointer")
	}
	o = it.objects[number]
	offset = int(int64(address-addressOf(number)) - o.before)
	if offset < 0 || offset+size > o.size || address&uint64(align-1) != 0 {
		refuse("%d bytes at offset %d are misaligned, or outside the %d of %s", size, offset, o.size, o.name)
	}
	return o, offset
}

func (it *item) contents(o *object) *Contents {
	if o.space == privateSpace {
		return &it.private
	}
	return &o.Contents
}

// load reads a scalar. An address's unknown field says how much further the true address may lie.
func (it *item) load(address word, t *ctype) word {
	o, offset := it.locate(address.bits, t.size, t.align)
	if address.unknown != 0 {
		it.locate(address.bits+address.unknown, t.size, t.align)
		return t.unspecified()
	}
	it.polled = it.polled || t.volatile
	if it.FindRaces {
		it.checkRaces(o, offset, t, false)
	}
	c, at := it.contents(o), o.start+offset
	w := known(t.fit(get(c.Data[at:], t.size)))
	if c.Unknown != nil {
		w.unknown = t.fit(get(c.Unknown[at:], t.size))
	}
	return w
}

func (it *item) store(address word, t *ctype, w word) {
	o, offset := it.locate(certain(address, "a store's address"), t.size, t.align)
	if o.readOnly {
		refuse("a store to %s, which is read-only", o.name)
	}
	if it.FindRaces {
		it.checkRaces(o, offset, t, true)
	}
	if it.perhaps > 0 {
		w = t.unspecified()
	}
	c, at := it.contents(o), o.start+offset
	put(c.Data[at:], t.size, w.bits)
	put(c.Unknown[at:], t.size, w.unknown)
}

func get(data []byte, size int) uint64 {
	switch size {
	case 1:
		return uint64(data[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(data))
	case 4:
		return uint64(binary.LittleEndian.Uint32(data))
	}
	return binary.LittleEndian.Uint64(data)
}

func put(data []byte, size int, bits uint64) {
	for i := range data[:size] {
		data[i] = byte(bits >> (8 * i))
	}
}

func fill(data []byte, value byte) {
	for i := range data {
		data[i] = value
	}
}
