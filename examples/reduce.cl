// Hover over a kernel's name for the handler that PoCL picks, its regions, and what it must save across barriers.

// Sums each group's part of `values`.
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void sum(global const float *values, global float *sums, int count) {
    local float parts[64];
    size_t id = get_global_id(0), me = get_local_id(0);
    parts[me] = id < count ? values[id] : 0;
    for (size_t reach = 32; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < reach)
            parts[me] += parts[me + reach];
    }
    if (me == 0)
        sums[get_group_id(0)] = parts[0];
}

// The `break` is a second way out of a loop with a barrier, so PoCL 7.1 falls back from LOOPS to CBS.
kernel void relax(global float *cells, local float *row, constant float *rates, int rounds) {
    size_t me = get_local_id(0);
    float value = cells[get_global_id(0)];
    for (int round = 0; round < rounds; round++) {
        row[me] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (rates[round] == 0)
            break;
        value = mix(value, row[(me + 1) % get_local_size(0)], rates[round]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    cells[get_global_id(0)] = value;
}
