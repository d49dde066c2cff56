// Exact 32-bit integers from 24-bit floats. A wide integer is `vec2(low, high)`, each half a whole
// number from 0 to 65535. Every intermediate here is whole and below 2^24, or scaled from such a
// number by a power of two, so nothing is rounded.
//
// Drivers reorder sums, so a difference of large terms is sealed before anything is added to it.

// The number itself, hidden from the driver's algebra: `ONE` is a uniform. Multiplying by it would
// not do, because drivers take a common factor out of a sum.
float seal(float x) {
    return ONE > 0.5 ? x : ONE;
}

vec2 seal_both(vec2 x) {
    return vec2(seal(x.x), seal(x.y));
}

// Under ANGLE, `?:`, `&&` and `||` become branches if a side is more than a plain scalar, and
// each branch in a loop doubles SwiftShader's compile time. These take finished values instead.
float either(bool condition, float a, float b) {
    return condition ? a : b;
}

vec2 pick(bool condition, vec2 a, vec2 b) {
    return vec2(either(condition, a.x, b.x), either(condition, a.y, b.y));
}

// Brings both halves back into range, modulo 2^32.
vec2 carry(vec2 a) {
    float over = floor(a.x * 1.52587890625e-5);
    float high = a.y + over;
    return seal_both(vec2(a.x - over * 65536.0, high - floor(high * 1.52587890625e-5) * 65536.0));
}

// For a whole number of either sign.
vec2 widen(float whole) {
    return carry(vec2(whole, 0.0));
}

// Rounds once, if the number does not fit a float.
float to_float_unsigned(vec2 a) {
    return seal(seal(a.y) * 65536.0 + seal(a.x));
}

float signed_high(vec2 a) {
    return either(a.y >= 32768.0, a.y - 65536.0, a.y);
}

float to_float_signed(vec2 a) {
    return to_float_unsigned(vec2(a.x, signed_high(a)));
}

bool less_unsigned(vec2 a, vec2 b) {
    vec2 deciding = pick(a.y == b.y, vec2(a.x, b.x), vec2(a.y, b.y));
    return deciding.x < deciding.y;
}

bool less_signed(vec2 a, vec2 b) {
    return less_unsigned(vec2(a.x, signed_high(a)), vec2(b.x, signed_high(b)));
}

// Long multiplication on bytes, whose products and column sums stay small.
vec2 multiply(vec2 a, vec2 b) {
    vec2 a_odd = floor(a * 0.00390625);
    vec2 b_odd = floor(b * 0.00390625);
    vec2 a_even = a - a_odd * 256.0;
    vec2 b_even = b - b_odd * 256.0;
    float second = a_even.x * b_odd.x + a_odd.x * b_even.x;
    float third = a_even.x * b_even.y + a_odd.x * b_odd.x + a_even.y * b_even.x;
    float fourth = a_even.x * b_odd.y + a_odd.x * b_even.y + a_even.y * b_odd.x + a_odd.y * b_even.x;
    vec2 over = floor(vec2(second, fourth) * 0.00390625);
    vec2 kept = seal_both(vec2(second, fourth) - over * 256.0);
    return carry(vec2(a_even.x * b_even.x, third + over.x) + kept * 256.0);
}

// The quotient and remainder of `a >= 0` by `b >= 1`. The reciprocal is made too small on purpose:
// then no estimate overshoots, however the device divides, and two rounds come within one.
vec2 divide_narrow(float a, float b) {
    float reciprocal = 0.99999 / b;
    float first = floor(a * reciprocal);
    float rest = seal(a - first * b);
    float second = floor(rest * reciprocal);
    rest -= second * b;
    return pick(rest >= b, vec2(first + second + 1.0, rest - b), vec2(first + second, rest));
}

// The same for unsigned wide integers: the quotient in `xy` and the remainder in `zw`.
vec4 divide_wide(vec2 a, vec2 b) {
    float reciprocal = 0.999996 / to_float_unsigned(b);
    vec2 first = widen(floor(to_float_unsigned(a) * reciprocal));
    vec2 rest = carry(a - multiply(first, b));
    vec2 second = widen(floor(to_float_unsigned(rest) * reciprocal));
    rest = carry(rest - multiply(second, b));
    float more = less_unsigned(rest, b) ? 0.0 : 1.0;
    return vec4(carry(first + second + vec2(more, 0.0)), carry(rest - more * b));
}

// 2^n and 2^-n for n from 0 to 31. No specification makes `exp2` exact.
vec2 powers_of_two(float n) {
    vec2 powers = pick(n >= 16.0, vec2(65536.0, 1.52587890625e-5), vec2(1.0));
    vec4 bits = fract(n * vec4(0.5, 0.25, 0.125, 0.0625));
    powers *= pick(bits.x >= 0.5, vec2(2.0, 0.5), vec2(1.0));
    powers *= pick(bits.y >= 0.5, vec2(4.0, 0.25), vec2(1.0));
    powers *= pick(bits.z >= 0.5, vec2(16.0, 0.0625), vec2(1.0));
    return powers * pick(bits.w >= 0.5, vec2(256.0, 0.00390625), vec2(1.0));
}

vec2 shift_left(vec2 a, float count) {
    bool is_long = count >= 16.0;
    vec2 scaled = a * powers_of_two(either(is_long, count - 16.0, count)).x;
    vec2 over = floor(scaled * 1.52587890625e-5);
    vec2 kept = seal_both(scaled - over * 65536.0);
    return pick(is_long, vec2(0.0, kept.x), vec2(kept.x, kept.y + over.x));
}

// `fill` is the half that comes in from above.
vec2 shift_right(vec2 a, float count, float fill) {
    bool is_long = count >= 16.0;
    vec3 halves = vec3(pick(is_long, vec2(a.y, fill), a), fill);
    vec3 scaled = halves * powers_of_two(either(is_long, count - 16.0, count)).y;
    return floor(scaled.xy) + fract(scaled.yz) * 65536.0;
}

vec2 shift_right_unsigned(vec2 a, float count) {
    return shift_right(a, count, 0.0);
}

vec2 shift_right_signed(vec2 a, float count) {
    return shift_right(a, count, a.y >= 32768.0 ? 65535.0 : 0.0);
}

// The bits that two numbers share among the four whose values are `weights`.
// `scales` holds half the reciprocal of each weight.
float and_4(float a, float b, vec4 scales, vec4 weights) {
    return dot(step(0.5, min(fract(a * scales), fract(b * scales))), weights);
}

float and_8(float a, float b) {
    return and_4(a, b, vec4(0.5, 0.25, 0.125, 0.0625), vec4(1.0, 2.0, 4.0, 8.0))
        + and_4(a, b, vec4(0.03125, 0.015625, 0.0078125, 0.00390625), vec4(16.0, 32.0, 64.0, 128.0));
}

float and_16(float a, float b) {
    return and_8(a, b) + 256.0 * and_8(a * 0.00390625, b * 0.00390625);
}

vec2 and_32(vec2 a, vec2 b) {
    return vec2(and_16(a.x, b.x), and_16(a.y, b.y));
}
