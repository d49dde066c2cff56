// One pass of every reduction. `x` is seen as [batch, length, inner], and each result combines up
// to 64 of its elements along the middle axis, in a tree, which keeps rounding errors small.
// The words in capitals are filled in for each kind of reduction.

PARTIAL combine(PARTIAL a, PARTIAL b) { return COMBINE; }

PARTIAL element(int batch, int r, int column, int limit) {
    INPUT v = x.at(batch, r, column);
    int index = is_flat == 1 ? r * inner + column : r;
    return r < limit ? LIFT : identity;
}

bool has_lines = is_batched == 1 || is_split == 1;
int column = has_lines ? i % width : i;
int line = has_lines ? i / width : 0;
int batch = is_batched == 1 ? line / parts : 0;
int part = is_split == 0 ? 0 : is_batched == 1 ? line % parts : line;
// A whole array ends partway through its last row, and the results may be padded past `inner`.
int limit = is_flat == 0 || column < tail ? length : column < inner ? length - 1 : 0;

PARTIAL total = identity;
for (int round = 0; round < rounds; round++) {
    PARTIAL sixteen, eight, four, two;
    for (int k8 = 0; k8 < (leaves > 8 ? 2 : 1); k8++) {
        for (int k4 = 0; k4 < (leaves > 4 ? 2 : 1); k4++) {
            for (int k2 = 0; k2 < (leaves > 2 ? 2 : 1); k2++) {
                for (int k1 = 0; k1 < (leaves > 1 ? 2 : 1); k1++) {
                    int leaf = 8 * k8 + 4 * k4 + 2 * k2 + k1;
                    int r = part * spread + leaves * round * stride + leaf * stride;
                    PARTIAL one = leaf < leaves ? element(batch, r, column, limit) : identity;
                    two = k1 == 0 ? one : combine(two, one);
                }
                four = k2 == 0 ? two : combine(four, two);
            }
            eight = k4 == 0 ? four : combine(eight, four);
        }
        sixteen = k8 == 0 ? eight : combine(sixteen, eight);
    }
    total = combine(total, sixteen);
}
return FINISH;
