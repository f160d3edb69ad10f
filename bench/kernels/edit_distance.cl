#define MAX_LENGTH 32

// The Levenshtein distance of each word from one pattern.
__kernel void edit_distance(__global const char *words, __global const int *lengths,
                            __constant char *pattern, int pattern_length, __global int *distances)
{
    int id = get_global_id(0);
    __global const char *word = words + id * MAX_LENGTH;
    int row[MAX_LENGTH + 1];
    for (int j = 0; j <= pattern_length; j++)
        row[j] = j;
    for (int i = 0; i < lengths[id]; i++) {
        char letter = word[i];
        int diagonal = row[0];
        row[0] = i + 1;
        for (int j = 1; j <= pattern_length; j++) {
            int above = row[j];
            row[j] = min(min(above, row[j - 1]) + 1, diagonal + (letter != pattern[j - 1]));
            diagonal = above;
        }
    }
    distances[id] = row[pattern_length];
}
