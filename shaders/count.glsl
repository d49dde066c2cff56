// Counts one run of a row of `bins`, [rows, runs * 4 * quads], for one result of [rows, runs, words].
// A run is so short that each count fits a byte. A result holds `packed` of those, for neighbouring bins.

COUNTS counts;
for (int quad = 0; quad < quads; quad++) {
    for (int lane = 0; lane < 4; lane++) {
        int bin = bins.at(coord(0), 4 * (coord(1) * quads + quad) + lane);
        counts += bin / packed == coord(2) ? COUNTS(1 << 8 * (bin % packed)) : COUNTS(0);
    }
}
return counts;
