// A filtered aggregate, as in a database query.
__kernel void count_matches(__global const int *quantity, __global const int *price,
                            volatile __global int *totals, int limit, int n)
{
    int i = get_global_id(0);
    if (i < n && quantity[i] < limit) {
        atomic_inc(&totals[0]);
        atomic_max(&totals[1], quantity[i] * price[i]);
    }
}
