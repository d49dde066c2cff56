// The element of each row of `x` whose rank is this column.

float found;
for (int quad = 0; quad < quads; quad++) {
    for (int lane = 0; lane < 4; lane++) {
        int k = 4 * quad + lane;
        found = k < length && ranks.at(row, k) == col ? float(k) : found;
    }
}
return x.at(row, _saturate(found, 0, 0xffff));
