// Bilinear interpolation over the first two axes of [rows, columns, rest], with elements at the
// centres of their cells and the outermost held beyond the edge.

// Gives the coordinate at or below where `at` falls among `size`, and the one above.
ivec2 around(int at, float scale, int size, out float share) {
    float place = _min(_max(_opaque((float(at) + 0.5) * scale) - 0.5, 0.0), float(size - 1));
    int below = _min(_whole(_floor(place), 0, size), size - 1);
    share = place - _opaque(_floor(place));
    return ivec2(below, _min(below + 1, size - 1));
}

// An element with no share is not read at all, so its NaN or infinity does not spread.
REAL blend(REAL a, REAL b, float share) { return share == 0.0 ? a : mix(a, b, share); }

float down, right;
ivec2 r = around(coord(0), scale.x, rows, down);
ivec2 c = around(coord(1), scale.y, columns, right);
REAL upper = blend(x.at(r.x, c.x, coord(2)), x.at(r.x, c.y, coord(2)), right);
REAL lower = blend(x.at(r.y, c.x, coord(2)), x.at(r.y, c.y, coord(2)), right);
REAL total = blend(upper, lower, down);
return RESULT;
