// Prices an Asian option, one path for each work-item.
float uniform(uint *state)
{
    *state = *state * 1664525u + 1013904223u;
    return ((*state >> 8) + 1) * (1.0f / 16777216.0f);
}

__kernel void monte_carlo(__global const uint *seeds, __global float *payoff, float drift,
                          float volatility, int steps)
{
    int path = get_global_id(0);
    uint state = seeds[path];
    float price = 100.0f, total = 0.0f;
    for (int step = 0; step < steps; step++) {
        float radius = sqrt(-2.0f * log(uniform(&state)));
        float normal = radius * cos(2.0f * M_PI_F * uniform(&state));
        price *= exp(drift + volatility * normal);
        total += price;
    }
    payoff[path] = max(total / steps - 95.0f, 0.0f);
}
