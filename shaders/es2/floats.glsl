// A float's IEEE 754 bits, as a wide integer, and back. Only comparisons and multiplications by
// powers of two are used, because `log2` and `exp2` may be inexact.

bool is_nan(float x) {
    return seal(x) != x;
}

float round_even(float x) {
    float below = floor(x);
    float above_by = x - below;
    return either(above_by == 0.5, below + 2.0 * fract(below * 0.5), either(above_by > 0.5, below + 1.0, below));
}

float from_bits(vec2 bits) {
    bool is_negative = bits.y >= 32768.0;
    float high = either(is_negative, bits.y - 32768.0, bits.y);
    float exponent = floor(high * 0.0078125);
    float fraction = ((high - exponent * 128.0) * 65536.0 + bits.x) * 1.1920928955078125e-7;
    // Half the significand, so that the last factor below is a normal number.
    float x = either(exponent > 0.0, fraction * 0.5 + 0.5, fraction);
    vec4 low = fract(exponent * vec4(0.5, 0.25, 0.125, 0.0625));
    vec3 middle = fract(exponent * vec3(0.03125, 0.015625, 0.0078125));
    x *= low.x >= 0.5 ? 2.0 : 1.0;
    x *= low.y >= 0.5 ? 4.0 : 1.0;
    x *= low.z >= 0.5 ? 16.0 : 1.0;
    x *= low.w >= 0.5 ? 256.0 : 1.0;
    x *= middle.x >= 0.5 ? 65536.0 : 1.0;
    x *= middle.y >= 0.5 ? 4294967296.0 : 1.0;
    x *= middle.z >= 0.5 ? 1.8446744073709552e19 : 1.0;
    x *= exponent >= 128.0 ? 4.0 : 1.1754943508222875e-38;
    x = either(exponent < 255.0, x, either(fraction > 0.0, NAN, INFINITY));
    return either(is_negative, -x, x);
}

// Moves `shift` powers of two from the size in `x` to the exponent in `y`, if the size has them.
vec2 normalise(vec2 number, float shift, float power, float reciprocal) {
    return pick(number.x >= power, vec2(number.x * reciprocal, number.y + shift), number);
}

vec2 float_bits(float x) {
    float size = abs(x);
    vec2 number = pick(size < 1.0, vec2(size * 8.507059173023462e37, 1.0), vec2(size, 127.0));
    number = normalise(number, 64.0, 1.8446744073709552e19, 5.421010862427522e-20);
    number = normalise(number, 32.0, 4294967296.0, 2.3283064365386963e-10);
    number = normalise(number, 16.0, 65536.0, 1.52587890625e-5);
    number = normalise(number, 8.0, 256.0, 0.00390625);
    number = normalise(number, 4.0, 16.0, 0.0625);
    number = normalise(number, 2.0, 4.0, 0.25);
    number = normalise(number, 1.0, 2.0, 0.5);
    // The leading bit counts as one in the exponent; zero and subnormals have neither.
    float upper = floor(number.x * 128.0);
    vec2 bits = vec2(floor((number.x * 128.0 - upper) * 65536.0), (number.y - 1.0) * 128.0 + upper);
    // Only infinity and NaN fail to come below 2.
    bits = pick(number.x < 2.0, bits, vec2(0.0, number.x >= 2.0 ? 32640.0 : 32704.0));
    // Only its reciprocal shows the sign of a zero.
    return vec2(bits.x, either(either(x == 0.0, ONE / x, x) < 0.0, bits.y + 32768.0, bits.y));
}
