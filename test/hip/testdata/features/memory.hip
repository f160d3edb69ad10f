// Devices, every kind of memory, copies, fills, symbols and pools, on each device and between them.
#include <hip/hip_runtime.h>
#include <vector>

#include "check.h"

__device__ int table[4] = {1, 2, 3, 4};
__constant__ int factor;
__managed__ int counter = 4;

__global__ void scale(int *data, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) data[i] = data[i] * factor + table[i % 4];
    if (threadIdx.x == 0) counter++;
}

// The pointer is to the table itself, so the two may not be taken for separate.
__global__ void alias(int *entry) {
    table[0] = 10;
    *entry = 20;
    table[1] = table[0];
}

std::vector<int> fetch(const int *data, size_t n) {
    std::vector<int> host(n);
    CALL(hipMemcpy(host.data(), data, n * sizeof(int), hipMemcpyDefault));
    return host;
}

// Kernels and variables are there before main and after it.
struct Outermost {
    static void use() {
        scale<<<1, 1>>>(nullptr, 0);
        CALL(hipDeviceSynchronize());
        CHECK(hipGetLastError() != hipErrorInvalidDeviceFunction);
    }
    Outermost() { use(); }
    ~Outermost() { use(); }
} outermost;

void kinds_of_memory() {
    int three = 3, *device, *pinned, *managed;
    std::vector<int> own(100);
    CALL(hipMemcpyToSymbol(factor, &three, sizeof three));
    CALL(hipMalloc(&device, 400));
    CALL(hipHostMalloc(&pinned, 400));
    CALL(hipMallocManaged(&managed, 400));
    CALL(hipHostRegister(own.data(), 400, hipHostRegisterMapped));
    CHECK(hipHostRegister(own.data() + 1, 4, 0) == hipErrorHostMemoryAlreadyRegistered);
    int *all[] = {device, pinned, managed, own.data()};
    hipMemoryType types[] = {hipMemoryTypeDevice, hipMemoryTypeHost, hipMemoryTypeManaged, hipMemoryTypeHost};
    for (int i = 0; i < 4; i++) {
        hipPointerAttribute_t attributes;
        CALL(hipPointerGetAttributes(&attributes, all[i] + 9));
        CHECK(attributes.type == types[i] && (i == 3 || (size_t)all[i] % 256 == 0));
        CALL(hipMemsetD32(all[i], 7, 100));
        scale<<<1, 32>>>(all[i], 100);
        CHECK(fetch(all[i], 100)[98] == 24);
        CHECK(hipMemset(all[i] + 1, 0, 400) == hipErrorInvalidValue);
    }
    CHECK(counter == 9 && managed[1] == 23 && own[3] == 25);
    CHECK(hipPeekAtLastError() == hipErrorInvalidValue && hipGetLastError() == hipErrorInvalidValue && hipGetLastError() == hipSuccess);

    int mostly;
    CALL(hipMemAdvise(managed, 400, hipMemAdviseSetReadMostly, 0));
    CALL(hipMemRangeGetAttribute(&mostly, 4, hipMemRangeAttributeReadMostly, managed, 400));
    CHECK(mostly == 1);
    CALL(hipMemPrefetchAsync(managed, 400, hipCpuDeviceId));

    CALL(hipFree(device));
    CHECK(hipFree(device) == hipErrorInvalidValue && hipHostFree(managed) == hipErrorInvalidValue);
    CALL(hipHostFree(pinned));
    CALL(hipFree(managed));
    CALL(hipHostUnregister(own.data()));
    CHECK(hipMalloc(&device, ~(size_t)0) == hipErrorOutOfMemory && hipMalloc((void **)1, 4) == hipErrorInvalidValue);
}

void symbols() {
    int *address, values[2];
    size_t size;
    CALL(hipGetSymbolAddress((void **)&address, table));
    CALL(hipGetSymbolSize(&size, table));
    alias<<<1, 1>>>(address);
    CALL(hipMemcpyFromSymbol(values, table, 8, 4));
    CHECK(size == 16 && values[0] == 20 && values[1] == 3);
    CHECK(hipMemcpyFromSymbol(values, table, 8, 12) == hipErrorInvalidValue && hipGetSymbolSize(&size, values) == hipErrorInvalidSymbol);
    CALL(hipDeviceReset());
    CALL(hipMemcpyFromSymbol(values, table, 8));
    CHECK(values[0] == 1 && values[1] == 2);
}

void boxes() {
    hipPitchedPtr box;
    CALL(hipMalloc3D(&box, make_hipExtent(10, 4, 3)));
    CALL(hipMemset3D(box, 1, make_hipExtent(10, 4, 3)));
    CALL(hipMemset2D((char *)box.ptr + box.pitch + 2, box.pitch, 2, 3, 2));
    char part[2][2][3] = {{{3, 3, 3}, {4, 4, 4}}, {{5, 5, 5}, {6, 6, 7}}}, whole[3][4][10];
    hipMemcpy3DParms copy = {};
    copy.srcPtr = make_hipPitchedPtr(part, 3, 3, 2), copy.dstPtr = box, copy.dstPos = make_hipPos(7, 2, 1), copy.extent = make_hipExtent(3, 2, 2);
    copy.kind = hipMemcpyHostToDevice;
    CALL(hipMemcpy3D(&copy));
    CALL(hipMemcpy2D(whole, 10, box.ptr, box.pitch, 10, 12, hipMemcpyDeviceToHost));
    CHECK(whole[0][2][4] == 2 && whole[0][2][5] == 1 && whole[1][2][7] == 3 && whole[1][3][6] == 1 && whole[2][3][9] == 7);
    copy.dstPos.z = 2;
    CHECK(hipMemcpy3D(&copy) == hipErrorInvalidValue && hipMemcpy2D(whole, 9, box.ptr, box.pitch, 10, 2, hipMemcpyDefault) == hipErrorInvalidPitchValue);
    CALL(hipFree(box.ptr));
}

void pools() {
    hipStream_t stream;
    hipMemPool_t pool;
    int *first, *second, device;
    uint64_t reserved;
    CALL(hipGetDevice(&device));
    CALL(hipStreamCreate(&stream));
    CALL(hipDeviceGetDefaultMemPool(&pool, device));
    CALL(hipMallocAsync(&first, 4000, stream));
    CALL(hipMemsetAsync(first, 1, 4000, stream));
    CALL(hipFreeAsync(first, stream));
    CALL(hipMallocAsync(&second, 3900, stream));
    CHECK(first == second || getenv("HEDDLE_CHECK"));
    std::vector<int> source(100, 8);
    CALL(hipMemcpyAsync(second, source.data(), 400, hipMemcpyHostToDevice, stream));
    source.assign(100, 0); // The copy is done with pageable memory.
    CHECK(fetch(second, 100)[99] == 8);
    CALL(hipFreeAsync(second, stream));
    CALL(hipStreamSynchronize(stream));
    CALL(hipMemPoolGetAttribute(pool, hipMemPoolAttrReservedMemCurrent, &reserved));
    CHECK(reserved == 0);
}

// One piece of memory, twice in a row.
void virtual_memory() {
    hipMemAllocationProp properties = {hipMemAllocationTypePinned, hipMemHandleTypeNone, {hipMemLocationTypeDevice}};
    hipMemGenericAllocationHandle_t piece;
    size_t size;
    char *range;
    CALL(hipGetDevice(&properties.location.id));
    CALL(hipMemGetAllocationGranularity(&size, &properties, hipMemAllocationGranularityMinimum));
    CALL(hipMemCreate(&piece, size, &properties, 0));
    CALL(hipMemAddressReserve((void **)&range, 2 * size, 0, nullptr, 0));
    for (char *at : {range, range + size}) CALL(hipMemMap(at, size, 0, piece, 0));
    CHECK(hipMemMap(range, size, 0, piece, 0) == hipErrorInvalidValue);
    CALL(hipMemRelease(piece));
    hipMemAccessDesc access = {properties.location, hipMemAccessFlagsProtReadWrite};
    CALL(hipMemSetAccess(range, 2 * size, &access, 1));
    CALL(hipMemset(range, 1, size));
    alias<<<1, 1>>>((int *)range);
    CHECK(fetch((int *)(range + size), 2) == std::vector<int>{20, 0x01010101});
    CALL(hipMemUnmap(range, 2 * size));
    CALL(hipMemAddressFree(range, 2 * size));
}

// A ring of copies, each in a stream of a device that has neither end if there are enough.
void peers() {
    int count, value = 0;
    CALL(hipGetDeviceCount(&count));
    std::vector<int *> memory(count);
    for (int i = 0; i < count; i++) {
        hipDeviceProp_t properties;
        CALL(hipGetDeviceProperties(&properties, i));
        CHECK(properties.warpSize == 32 && properties.maxThreadsPerBlock == 1024 && properties.sharedMemPerBlock >= 48 << 10);
        CALL(hipSetDevice(i));
        CALL(hipMalloc(&memory[i], 4));
    }
    CALL(hipMemsetD32Async(memory[0], 42, 1));
    for (int i = 1; i < count; i++) CALL(hipMemcpyPeerAsync(memory[i], i, memory[i - 1], i - 1, 4));
    CALL(hipMemcpy(&value, memory[count - 1], 4, hipMemcpyDeviceToHost));
    CHECK(value == 42 && fetch(memory[0], 1)[0] == 42 && hipSetDevice(count) == hipErrorInvalidDevice);
}

int main() {
    kinds_of_memory();
    symbols();
    boxes();
    pools();
    virtual_memory();
    peers();
}
