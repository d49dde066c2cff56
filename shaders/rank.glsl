// Where each element of [rows, length] belongs in its row: how many come before it in a stable order.
// Rows are read in quads, so that the lanes of a texel share each fetch.

bool is_after(ELEMENT a, ELEMENT b) { return IS_AFTER; }

// ES 2.0 counts quickest in a float.
float rank;
for (int quad = 0; quad < quads; quad++) {
    for (int lane = 0; lane < 4; lane++) {
        int k = 4 * quad + lane;
        ELEMENT other = x.at(row, k);
        rank += float(k < length && (k < col ? !is_after(other, x) : is_after(x, other)));
    }
}
return rank;
