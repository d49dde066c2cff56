// One pass of a bitonic network along the rows of [rows, length]. Every comparator puts the lesser
// element first, so one that reaches past the end does nothing, and any length works.
// Elements go in quads: the four lanes of a texel compute one quad together, and each keeps its own.

void exchange(inout ELEMENT a, inout ELEMENT b, int later) {
    bool swaps = later < length && (IS_AFTER);
    ELEMENT first = swaps ? b : a;
    b = swaps ? a : b;
    a = first;
}

int quad = col / 4;
int at = 4 * quad;
// The other quad, in a group of `span`: its mirror image, or the one half a group away.
int offset = quad % span;
bool is_later = offset >= span / 2;
int other = 4 * (mirrors == 1 ? quad + span - 1 - 2 * offset : is_later ? quad - span / 2 : quad + span / 2);

ELEMENT element(int lane, int at, int other, bool is_later) {
    ELEMENT own = x.at(row, at + lane);
    if (starts == 1) return own;
    int partner = other + (mirrors == 1 ? 3 - lane : lane);
    ELEMENT theirs = x.at(row, partner);
    ELEMENT a = is_later ? theirs : own, b = is_later ? own : theirs;
    return partner < length && (IS_AFTER) ? theirs : own;
}

ELEMENT e0 = element(0, at, other, is_later), e1 = element(1, at, other, is_later);
ELEMENT e2 = element(2, at, other, is_later), e3 = element(3, at, other, is_later);
if (starts == 1) {
    exchange(e0, e1, at + 1);
    exchange(e2, e3, at + 3);
    exchange(e0, e3, at + 3);
    exchange(e1, e2, at + 2);
} else if (finishes == 1) {
    exchange(e0, e2, at + 2);
    exchange(e1, e3, at + 3);
}
if (finishes == 1) {
    exchange(e0, e1, at + 1);
    exchange(e2, e3, at + 3);
}
int lane = col % 4;
return lane < 2 ? (lane == 0 ? e0 : e1) : (lane == 2 ? e2 : e3);
