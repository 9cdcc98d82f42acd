"""Kernels for the comparisons: written ones, each for one rule, and seeded random ones. Each takes one line."""

import random

PARAMETERS = "global int *data, constant int *stop, local int *tile, int n, int m"
_HEAD = """\
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define WORK data[gid] += tile[lid]
#define EACH_ROUND for (int r = 0; r < n; r++)
int exchange(local int *tile, int v) { tile[get_local_id(0)] = v; SYNC; v = tile[0]; SYNC; return v; }
int until_stop(constant int *stop, int n) { EACH_ROUND { SYNC; if (stop[r] == 0) return r; SYNC; } return n; }
void sync_if(int wanted) { if (wanted) SYNC; }
int clipped(int v, int limit) { if (v > limit) return limit; return v; }
void set(int *to, int v) { *to = v; }
typedef struct { int values[4]; int count; } Batch;
"""

# For the handler: what does, and does not, give a barrier loop a second way out.
LOOPS = {
    "no_barrier": "WORK;",
    "fence_only": "WORK; mem_fence(CLK_GLOBAL_MEM_FENCE); WORK;",
    "copy_only": "event_t e = async_work_group_copy(tile, data, 4, 0); wait_group_events(1, &e); WORK;",
    "straight": "WORK; SYNC; WORK;",
    "in_callee": "data[gid] = exchange(tile, gid);",
    "one_exit": "EACH_ROUND { WORK; SYNC; }",
    "do_while": "int r = 0; do { WORK; SYNC; } while (++r < n);",
    "with_break": "EACH_ROUND { SYNC; if (stop[r]) break; WORK; }",
    "with_return": "EACH_ROUND { SYNC; if (stop[r]) return; WORK; } WORK;",
    "with_goto": "EACH_ROUND { SYNC; if (stop[r]) goto done; WORK; } WORK; done: WORK;",
    "with_continue": "EACH_ROUND { if (stop[r]) continue; WORK; SYNC; }",
    "break_first": "EACH_ROUND { if (r >= m) break; WORK; SYNC; }",
    "break_first_on_data": "EACH_ROUND { if (stop[r] == 0) break; WORK; SYNC; }",
    "break_first_on_size": "EACH_ROUND { if (r >= get_local_size(0)) break; WORK; SYNC; }",
    "break_first_on_min": "EACH_ROUND { if (r >= min(m, 3)) break; WORK; SYNC; }",
    "break_last": "EACH_ROUND { WORK; SYNC; if (r >= m) break; }",
    "break_last_on_data": "EACH_ROUND { WORK; SYNC; if (stop[r]) break; }",
    "invariant_break": "EACH_ROUND { SYNC; if (m == 2) break; WORK; }",
    "dead_break": "const int early = 0; EACH_ROUND { SYNC; if (early) break; WORK; }",
    "both_tests": "for (int r = 0; r < n && r < m; r++) { WORK; SYNC; }",
    "both_tests_on_data": "for (int r = 0; r < n && stop[r]; r++) { WORK; SYNC; }",
    "either_test": "for (int r = 0; r < n || r < m; r++) { WORK; SYNC; }",
    "flag": "int go = 1; for (int r = 0; go && r < n; r++) { SYNC; go = stop[r]; WORK; }",
    "endless_one_break": "for (int r = 0;; r++) { SYNC; if (r >= n) break; WORK; }",
    "endless_two_breaks": "for (int r = 0;; r++) { SYNC; if (r >= n) break; WORK; SYNC; if (r >= m) break; }",
    "endless_adjacent_breaks": "for (int r = 0;; r++) { SYNC; if (r >= n) break; if (r >= m) break; WORK; }",
    "fixed_count": "for (int r = 0; r < 2; r++) { SYNC; if (stop[r]) break; WORK; }",
    "single_turn": "for (int r = 0; r < 1; r++) { SYNC; if (stop[r]) break; WORK; }",
    "unrolled": '_Pragma("unroll") for (int r = 0; r < 4; r++) { SYNC; if (stop[r]) break; WORK; }',
    "inner_break": "EACH_ROUND { for (int c = 0; c < m; c++) { SYNC; if (stop[c]) break; WORK; } SYNC; }",
    "inner_return": "EACH_ROUND { for (int c = 0; c < m; c++) { SYNC; if (stop[c]) return; WORK; } SYNC; }",
    "outer_break": "EACH_ROUND { for (int c = 0; c < m; c++) { SYNC; WORK; } if (stop[r]) break; WORK; }",
    "other_loop_breaks": "EACH_ROUND { if (stop[r]) break; WORK; } SYNC; WORK;",
    "switch_break": "EACH_ROUND { SYNC; switch (stop[r]) { case 1: WORK; break; case 2: data[gid] = 0; break; } }",
    "loop_in_callee": "data[gid] = until_stop(stop, n);",
    "barrier_in_callee": "EACH_ROUND { data[gid] = exchange(tile, r); if (stop[r]) break; WORK; }",
    "scoped_variable": "EACH_ROUND { int v = data[gid]; SYNC; if (stop[r]) break; data[gid] = v + r; }",
    "scoped_array": "EACH_ROUND { int a[4] = {r}; a[lid & 3] = r; SYNC; if (stop[r]) continue; data[gid] = a[r & 3]; }",
    "barrier_on_the_way_out": "EACH_ROUND { WORK; if (stop[r]) { SYNC; break; } WORK; }",
    "reduction": "for (int s = get_local_size(0) / 2; s > 0; s /= 2) { if (lid < s) WORK; SYNC; }",
}

# For barrier safety. A name that ends in a number requires that group size.
BARRIERS = {
    "by_id": "if (lid < 4) SYNC;",
    "both_arms": "if (lid & 1) { WORK; SYNC; } else { SYNC; WORK; }",
    "bounds_check": "if (gid >= n) return; SYNC;",
    "by_data": "if (data[gid] > 2) SYNC;",
    "by_atomic": "if (atomic_inc(data + 900) % 2) SYNC;",
    "strided": "for (int i = lid; i < n; i += get_local_size(0)) SYNC;",
    "own_break": "EACH_ROUND { if (data[gid] == r) break; SYNC; }",
    "own_continue": "EACH_ROUND { if (lid == r) continue; SYNC; }",
    "merged_flag": "int first = 0; if (lid == 0) first = 1; if (first) SYNC;",
    "carried_out": "int count = 0; while (count < lid) count++; if (count > 2) SYNC;",
    "through_callee": "sync_if(lid == 0);",
    "callee_result": "if (clipped(lid, n) == 1) SYNC;",
    "through_pointer": "int v; set(&v, lid); if (v) SYNC;",
    "through_array": "int a[4] = {0}; a[n & 3] = lid; if (a[n & 3]) SYNC;",
    "through_vector": "int2 id = (int2)(gid, get_group_id(0)); if (id.x == 1) SYNC;",
    "by_switch": "switch (lid) { case 0: SYNC; break; default: WORK; }",
    "lone_copy": "if (lid == 0) { event_t e = async_work_group_copy(tile, data, 4, 0); wait_group_events(1, &e); }",
    "uneven_turns_8": "for (int i = lid; i < 20; i += 8) SYNC;",
    "by_argument": "if (n > 2) SYNC;",
    "by_group": "if (get_group_id(0) == 1) return; SYNC;",
    "uniform_load": "for (int r = 0; r < stop[get_group_id(0)]; r++) SYNC;",
    "through_local": "if (lid == 0) tile[0] = data[gid]; SYNC; if (tile[0] > 1) SYNC;",
    "rejoined": "if (lid < 4) WORK; else data[gid] = 0; SYNC;",
    "rejoined_loop": "for (int i = lid; i < n; i++) { if (data[i] == 1) break; } SYNC;",
    "continue_after": "int r = 0; while (r < n) { SYNC; r++; if (lid == r) continue; WORK; }",
    "return_after": "SYNC; if (gid >= n) return; WORK;",
    "callee_returns": "data[gid] = clipped(lid, 3); SYNC;",
    "same_callee": "data[gid] = clipped(lid, 3); if (clipped(n, 3) == 3) SYNC;",
    "never_wanted": "if (lid == 0) sync_if(0);",
    "reassigned": "int v = lid; data[gid] = v; v = n; if (v > 2) SYNC;",
    "other_field": "Batch b; b.count = n; for (int i = 0; i < 4; i++) b.values[i] = lid; if (b.count > 2) SYNC;",
    "other_lane": "int2 id = (int2)(gid, get_group_id(0)) * 2; if (id.y == 2) SYNC;",
    "group_by_division": "if (get_global_id(0) / get_local_size(0) == 1) SYNC;",
    "group_start": "if (gid - lid >= n) return; SYNC;",
    "always_inside": "if (get_global_id(0) < get_global_size(0) && lid < get_local_size(0)) SYNC;",
    "whole_groups": "if (gid >= n * get_local_size(0)) return; SYNC;",
    "even_turns_8": "for (int i = lid; i < 32; i += 8) SYNC;",
    "all_below_8": "if (lid < 8 && get_local_id(1) == 0) SYNC;",
    "tile_number_8": "if (gid / 8 < n) SYNC;",
}

_UNIFORM = ("n > 2", "m == 1", "stop[{r}] > 2", "{r} >= m", "{r} == 1", "get_group_id(0) == 1", "u > 2", "u & 1")
_VARYING = ("lid < 3", "gid >= n", "stop[gid] > 2", "lid == {r}", "v > 2", "v & 1")


def source_of(kernels):
    lines = [_HEAD]
    for name, body in kernels.items():
        size = name.rpartition("_")[2]
        required = f"__attribute__((reqd_work_group_size({size}, 1, 1))) " if size.isdigit() else ""
        ids = "int lid = get_local_id(0), gid = get_global_id(0);"
        lines.append(f"{required}kernel void {name}({PARAMETERS}) {{ {ids} {body} }}\n")
    return "".join(lines)


def random_kernels(count, *, with_varying_conditions):
    """The same on every run."""
    generator = random.Random(count)
    conditions = _UNIFORM + _VARYING * with_varying_conditions

    def statements(depth, loops):
        return " ".join(statement(depth, loops) for _ in range(generator.randint(1, 3)))

    def statement(depth, loops):
        condition = generator.choice(conditions).format(r=f"r{loops}")
        jumps = ("break", "break", "continue", "return") if loops else ("return",)
        simple = ["SYNC;", "SYNC;", "WORK;", "u += 1;", "v = u;", f"if ({condition}) {generator.choice(jumps)};"]
        kind = generator.randrange(5) if depth < 3 else 0
        if kind < 3:
            return generator.choice(simple)
        if kind == 3:
            return f"if ({condition}) {{ {statements(depth + 1, loops)} }} else {{ {statement(depth + 1, loops)} }}"
        counter = f"r{loops + 1}"
        return f"for (int {counter} = 0; {counter} < n; {counter}++) {{ {statements(depth + 1, loops + 1)} }}"

    start = "int r0 = 1, u = m, v = lid;"
    loop = "for (int r1 = 0; r1 < n; r1++)"
    return {
        f"random{number}": f"{start} {statement(1, 0)} {loop} {{ {statements(1, 1)} }} {statement(1, 0)}"
        for number in range(count)
    }
