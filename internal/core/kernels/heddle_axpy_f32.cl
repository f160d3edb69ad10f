// y = a * x + y, over a range of the arrays' length.
kernel void heddle_axpy_f32(float a, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] = fma(a, x[i], y[i]);
}
