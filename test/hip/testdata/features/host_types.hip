// Device code has its host's types, which differ between processors.
#include <limits>

#include "expect.h"

struct facts {
    int widened, least, wide_least, size;
};

__host__ __device__ facts observe(char byte) {
    return {byte, std::numeric_limits<char>::min(), (wchar_t)-1 < 0, sizeof(wchar_t) + sizeof(long)};
}

__global__ void compare(char byte, facts host, char4 bytes) {
    const facts own = observe(byte);
    EXPECT(own.widened == host.widened && own.least == host.least && own.wide_least == host.wide_least && own.size == host.size);
    EXPECT(bytes.x == -3); // The vector types are signed everywhere.
    EXPECT(__dp4a(bytes, bytes, 0) == 9 + 4 + 1 + 16);
}

int main() {
    const char byte = (char)200;
    compare<<<1, 32>>>(byte, observe(byte), make_char4(-3, 2, -1, 4));
    finish();
}
