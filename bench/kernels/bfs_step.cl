// Expands one level of a breadth-first search.
__kernel void bfs_step(__global const int *starts, __global const int *edges,
                       __global const char *frontier, __global const char *visited,
                       __global char *next, __global int *cost, int level, int nodes)
{
    int node = get_global_id(0);
    if (node < nodes && frontier[node]) {
        for (int e = starts[node]; e < starts[node + 1]; e++) {
            int neighbour = edges[e];
            if (!visited[neighbour]) {
                cost[neighbour] = level + 1;
                next[neighbour] = 1;
            }
        }
    }
}
