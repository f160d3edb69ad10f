// c = a * b for row-major matrices, over a range of c's columns by its rows.
kernel void heddle_matmul_f32(global const float *a, global const float *b, global float *c, uint inner) {
    size_t column = get_global_id(0), row = get_global_id(1), columns = get_global_size(0);
    float sum = 0;
    for (size_t k = 0; k < inner; k++) sum = fma(a[row * inner + k], b[k * columns + column], sum);
    c[row * columns + column] = sum;
}
