// One pass of every reduction. `x` is seen as [batch, length, inner], and each result combines
// some tens of its elements along the middle axis, in a tree, which keeps rounding errors small.
// The words in capitals are filled in for each kind of reduction.

PARTIAL combine(PARTIAL a, PARTIAL b) { return COMBINE; }

// A result takes `across` neighbouring columns, or runs of `along` elements, so that it uses all of
// each texel that it fetches.
PARTIAL element(int batch, int step, int column, int member) {
    int r = along * step + member % along;
    column = across * column + member % across;
    INPUT v = x.at(batch, r, column);
    int index = is_flat == 1 ? r * inner + column : r;
    // A whole array ends partway through its last row, and the results may be padded past `inner`.
    int limit = is_flat == 0 || column < tail ? length : column < inner ? length - 1 : 0;
    return r < limit ? LIFT : identity;
}

bool has_lines = is_batched == 1 || is_split == 1;
int column = has_lines ? i % width : i;
int line = has_lines ? i / width : 0;
int batch = is_batched == 1 ? line / parts : 0;
int part = is_split == 0 ? 0 : is_batched == 1 ? line % parts : line;
int members = across * along;

PARTIAL total = identity;
for (int round = 0; round < rounds; round++) {
    PARTIAL sixteen, eight, four, two;
    for (int k8 = 0; k8 < (leaves > 8 ? 2 : 1); k8++) {
        for (int k4 = 0; k4 < (leaves > 4 ? 2 : 1); k4++) {
            for (int k2 = 0; k2 < (leaves > 2 ? 2 : 1); k2++) {
                for (int k1 = 0; k1 < (leaves > 1 ? 2 : 1); k1++) {
                    int leaf = 8 * k8 + 4 * k4 + 2 * k2 + k1;
                    int step = part * spread + leaves / members * round * stride + leaf / members * stride;
                    PARTIAL one = leaf < leaves ? element(batch, step, column, leaf % members) : identity;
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
