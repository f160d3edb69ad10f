// Transposes a row-major matrix of 32-bit elements, over a range of the input's columns by its rows.
kernel void heddle_transpose_32(global const uint *input, global uint *output) {
    size_t column = get_global_id(0), row = get_global_id(1);
    output[column * get_global_size(1) + row] = input[row * get_global_size(0) + column];
}
