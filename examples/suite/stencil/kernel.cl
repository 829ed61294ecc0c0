__kernel void relax(__global const float *from, __global float *to, int rows, int columns) {
    int column = get_global_id(0), row = get_global_id(1), i = row * columns + column;
    if (row > 0 && row < rows - 1 && column > 0 && column < columns - 1)
        to[i] = 0.25F * (from[i - columns] + from[i - 1] + from[i + 1] + from[i + columns]);
}
