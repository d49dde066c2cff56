// One element of a matrix product, over a stretch of the shared axis that is counted in fours.
// Terms are added in fours, in runs of 128 fours, so that no sum is long enough to lose accuracy.

SUM term(int k) { return SUM(LEFT) * SUM(RIGHT); }

SUM total;
for (int run = 0; run < runs; run++) {
    SUM partial;
    for (int step = 0; step < _min(quads - 128 * run, 128); step++) {
        int k = 4 * (first_quad + 128 * run + step);
        partial += (term(k) + term(k + 1)) + (term(k + 2) + term(k + 3));
    }
    total += partial;
}
for (int k = 0; k < leftover; k++) total += term(4 * (first_quad + quads) + k);
return total;
