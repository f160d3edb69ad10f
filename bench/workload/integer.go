package workload

import (
	"crypto/sha256"
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
)

var integer = setups{
	"histogram_global": histogramGlobal,
	"histogram_local":  histogramLocal,
	"count_matches":    countMatches,
	"sha256":           hashMessages,
	"crc32":            checksumPackets,
	"philox":           philox,
	"hamming_match":    hammingMatch,
	"stereo_sad":       stereoSAD,
	"edit_distance":    editDistance,
}

func histogramGlobal(c *Case) {
	const mask = 4095
	data := noise[uint32](c, c.count(1<<19))
	bins, want := output[uint32](c, mask+1, exact)
	c.launch(dims{len(data)}, nil, data, bins, mask)
	for _, value := range data {
		want[value&mask]++
	}
}

func histogramLocal(c *Case) {
	data := noise[uint8](c, c.count(4<<20))
	bins, want := output[uint32](c, 256, exact)
	c.launch(dims{c.count(16384)}, dims{128}, data, bins, len(data))
	for _, value := range data {
		want[value]++
	}
}

func countMatches(c *Case) {
	const limit = 10
	n := c.count(2 << 20)
	quantity, price := uniform[int32](c, n, 0, 100), uniform[int32](c, n, 1, 1e6)
	totals, want := output[int32](c, 2, exact)
	c.launch(dims{n}, dims{256}, quantity, price, totals, limit, n)
	for i, q := range quantity {
		if q < limit {
			want[0], want[1] = want[0]+1, max(want[1], q*price[i])
		}
	}
}

func hashMessages(c *Case) {
	n := c.count(1 << 17)
	messages := noise[uint32](c, 8*n)
	digests, want := output[uint32](c, 8*n, exact)
	c.launch(dims{n}, dims{64}, messages, digests)
	each(n, func(i int) {
		var message [32]byte
		for j := range 8 {
			binary.BigEndian.PutUint32(message[4*j:], messages[8*i+j])
		}
		digest := sha256.Sum256(message[:])
		for j := range 8 {
			want[8*i+j] = binary.BigEndian.Uint32(digest[4*j:])
		}
	})
}

func checksumPackets(c *Case) {
	const length = 200
	n := c.count(24_000)
	data, table := noise[uint8](c, n*length), alloc[uint32](c, 256)
	copy(table, crc32.IEEETable[:])
	sums, want := output[uint32](c, n, exact)
	c.launch(dims{n}, nil, data, table, sums, length)
	each(n, func(i int) { want[i] = crc32.ChecksumIEEE(data[i*length:][:length]) })
}

func philox(c *Case) {
	const key0, key1 uint32 = 0xdecafbad, 42
	n := c.count(1 << 20)
	out, want := output[uint32](c, 4*n, exact)
	c.launch(dims{n}, dims{256}, out, key0, key1)
	each(n, func(i int) {
		counter := [4]uint32{uint32(i)}
		for round := range uint32(10) {
			high0, low0 := bits.Mul32(0xd2511f53, counter[0])
			high1, low1 := bits.Mul32(0xcd9e8d57, counter[2])
			counter = [4]uint32{high1 ^ counter[1] ^ (key0 + round*0x9e3779b9), low1, high0 ^ counter[3] ^ (key1 + round*0xbb67ae85), low0}
		}
		copy(want[4*i:], counter[:])
	})
}

func hammingMatch(c *Case) {
	const count = 1000
	n := c.count(4096)
	queries, known := noise[uint64](c, 4*n), noise[uint64](c, 4*count)
	matches, want := output[int32](c, n, exact)
	c.launch(dims{n}, dims{64}, queries, known, count, matches)
	each(n, func(q int) {
		best := math.MaxInt
		for i := range count {
			distance := 0
			for word := range 4 {
				distance += bits.OnesCount64(queries[4*q+word] ^ known[4*i+word])
			}
			if distance < best {
				best, want[q] = distance, int32(i)
			}
		}
	})
}

func stereoSAD(c *Case) {
	const shifts = 16
	n := c.side(384, 2)
	left, right := noise[uint8](c, n*n), noise[uint8](c, n*n)
	disparity, want := output[uint8](c, n*n, exact)
	c.launch(dims{n, n}, dims{32, 4}, left, right, disparity, n, n, shifts)
	eachPixel(n, 2, func(x, y int) {
		if x < shifts+2 {
			return
		}
		best := math.MaxInt
		for shift := range shifts {
			sad := window(2, func(dx, dy int) int {
				i := (y+dy)*n + x + dx
				return abs(int(left[i]) - int(right[i-shift]))
			})
			if sad < best {
				best, want[y*n+x] = sad, uint8(shift)
			}
		}
	})
}

func editDistance(c *Case) {
	const longest, patternLength = 32, 24
	n := c.count(32768)
	words, lengths := uniform[uint8](c, n*longest, 'a', 'e'), uniform[int32](c, n, 8, longest+1)
	pattern := uniform[uint8](c, patternLength, 'a', 'e')
	distances, want := output[int32](c, n, exact)
	c.launch(dims{n}, dims{64}, words, lengths, pattern, patternLength, distances)
	each(n, func(id int) {
		var row [patternLength + 1]int32
		for j := range row {
			row[j] = int32(j)
		}
		for _, letter := range words[id*longest:][:lengths[id]] {
			above := row
			row[0]++
			for j, wanted := range pattern {
				row[j+1] = min(above[j+1], row[j], above[j]) + 1
				if letter == wanted {
					row[j+1] = above[j]
				}
			}
		}
		want[id] = row[patternLength]
	})
}
