// One pass of a Stockham transform along the middle axis of [batch, length, inner]. It joins
// `radix` transforms of `done` points into one of `joined` points, by Horner's rule.

int r = coord(1);
int k = r % joined;
int first = r / joined * done + r % done;
// Kept within half a turn, where the angle has the least rounding error.
float angle = turn * float(2 * k > joined ? k - joined : k);
vec2 twiddle = vec2(cos(angle), sin(angle));

vec2 total = x.at(coord(0), first + (radix - 1) * stride, coord(2));
for (int t = radix - 2; t >= 0; t--) {
    total = _complex_product(total, twiddle) + x.at(coord(0), first + t * stride, coord(2));
}
return total * scale;
