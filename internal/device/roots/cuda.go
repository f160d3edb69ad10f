package roots

import "github.com/heddle-cl/heddle/internal/device/gpu/cuda"

func init() { gpuDrivers = append(gpuDrivers, gpuDriver{cuda.Installed, cuda.Adapters}) }
