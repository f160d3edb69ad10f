package workload

import "math"

// vector is a point or direction in space.
type vector struct{ x, y, z float64 }

func vectorOf(v []float32) vector { return vector{float64(v[0]), float64(v[1]), float64(v[2])} }

func (a vector) store(v []float32)      { v[0], v[1], v[2] = float32(a.x), float32(a.y), float32(a.z) }
func (a vector) plus(b vector) vector   { return vector{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vector) minus(b vector) vector  { return vector{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vector) times(s float64) vector { return vector{a.x * s, a.y * s, a.z * s} }
func (a vector) dot(b vector) float64   { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vector) unit() vector           { return a.times(1 / math.Sqrt(a.dot(a))) }
