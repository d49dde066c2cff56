// One pass of a scan along the middle axis of [batch, length, inner], in blocks of four.
// Going up, it combines each block into one value. Coming down, it combines the scanned blocks
// before an element with its own block so far. Either way the order of elements is kept.

PARTIAL combine(PARTIAL a, PARTIAL b) { return COMBINE; }

int batch = coord(0), r = coord(1), column = coord(2);
int block = goes_down == 1 ? r / 4 : r;
int last = goes_down == 1 ? r % 4 : 3;

PARTIAL total;
for (int k = 0; k < 4; k++) {
    INPUT v = x.at(batch, 4 * block + k, column);
    total = k == 0 ? LIFT : k <= last ? combine(total, LIFT) : total;
}
total = PREFIXED;
return FINISH;
