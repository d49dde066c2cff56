// Built-ins on scalars, in the kernel language. A call on vectors applies one to each component.
// Names that start with `_` are private; those with no definition are the primitives of `Op`.

float _infinity() { return _from_bits(0x7f800000u); }
float _nan() { return _from_bits(0x7fc00000u); }

bool isnan(float x) { return _isnan(x); }
bool isinf(float x) { return _abs(x) > 3.4028235e38; }

uint floatBitsToUint(float x) { return _bits(x); }
int floatBitsToInt(float x) { return int(_bits(x)); }
float uintBitsToFloat(uint bits) { return _from_bits(bits); }
float intBitsToFloat(int bits) { return _from_bits(uint(bits)); }

// GPUs divide by multiplying with a reciprocal, which is lost to underflow above 2^126.
float _divide(float x, float y) {
    float scale = _abs(y) > 8.0e37 ? 0.25 : 1.0;
    return _div(_opaque(x * scale), _opaque(y * scale));
}

// Like Rust's `as`: toward zero, saturating, and NaN to 0.
uint _to_uint(float x) {
    uint inside = _truncate(x > 0.0 ? _min(x, 4294967040.0) : 0.0);
    return x >= 4294967296.0 ? 0xffffffffu : inside;
}
int _to_int(float x) {
    int size = int(_truncate(_isnan(x) ? 0.0 : _min(_abs(x), 2147483648.0)));
    return x < 0.0 ? -size : x >= 2147483648.0 ? 0x7fffffff : size;
}

float abs(float x) { return _abs(x); }
int abs(int x) { return _abs(x); }
uint abs(uint x) { return x; }
float sign(float x) { return x > 0.0 ? 1.0 : x < 0.0 ? -1.0 : x; }
int sign(int x) { return x > 0 ? 1 : x < 0 ? -1 : 0; }

float floor(float x) { return _floor(x); }
float ceil(float x) { return -_floor(-x); }
float trunc(float x) { return x < 0.0 ? -_floor(-x) : _floor(x); }
float fract(float x) { return x - _opaque(_floor(x)); }
float roundEven(float x) { return _round_even(x); }
// Halves go away from zero. Adding 0.5 first would round 0.49999997 up.
float round(float x) {
    float whole = trunc(x);
    return _abs(x - _opaque(whole)) >= 0.5 ? whole + sign(x) : whole;
}
float modf(float x, out float whole) {
    whole = trunc(x);
    return isinf(x) ? 0.0 : x - _opaque(whole);
}

// A comparison with NaN is false, so each picks `y` when `y` is NaN.
float min(float x, float y) { return x < y || _isnan(x) ? x : y; }
float max(float x, float y) { return x > y || _isnan(x) ? x : y; }
int min(int x, int y) { return _min(x, y); }
int max(int x, int y) { return _max(x, y); }
uint min(uint x, uint y) { return _min(x, y); }
uint max(uint x, uint y) { return _max(x, y); }
float clamp(float x, float lo, float hi) { return min(max(x, lo), hi); }
int clamp(int x, int lo, int hi) { return _min(_max(x, lo), hi); }
uint clamp(uint x, uint lo, uint hi) { return _min(_max(x, lo), hi); }

float mix(float x, float y, float a) { return _opaque(x * _opaque(1.0 - a)) + _opaque(y * a); }
float mix(float x, float y, bool a) { return a ? y : x; }
int mix(int x, int y, bool a) { return a ? y : x; }
uint mix(uint x, uint y, bool a) { return a ? y : x; }
float step(float edge, float x) { return x < edge ? 0.0 : 1.0; }
float smoothstep(float lo, float hi, float x) {
    float t = clamp((x - lo) / (hi - lo), 0.0, 1.0);
    return t * t * (3.0 - 2.0 * t);
}

// The upper 12 bits of a significand. Products of such halves are exact.
float _upper_half(float x) { return _from_bits(_bits(x) >> 12 << 12); }

// `x` less a multiple of `y`, with no rounding. Leaves at most `y`, or else 2^-10 of `x`.
float _reduce(float x, float y, float y_upper) {
    float times = _upper_half(_floor(_min(x / y, 1.0e38) * 0.999999));
    return _opaque(x - _opaque(times * y_upper)) - _opaque(times * _opaque(y - y_upper));
}

// Exact while x / y is below 2^32. Beyond that, it only stays between 0 and `y`.
float mod(float x, float y) {
    float size = _abs(y);
    float upper = _upper_half(size);
    float rest = _reduce(_reduce(_reduce(_abs(x), size, upper), size, upper), size, upper);
    rest = rest >= size ? _opaque(rest) - size : rest;
    rest = rest >= size ? _opaque(rest) - size : rest;
    rest = isinf(y) ? _abs(x) : rest >= size ? 0.0 : rest;
    rest = (x < 0.0) != (y < 0.0) && rest > 0.0 ? size - _opaque(rest) : rest;
    return y == 0.0 || isinf(x) ? _nan() : y < 0.0 ? -rest : rest;
}

bool not(bool x) { return !x; }
bool equal(bool x, bool y) { return x == y; }
bool equal(int x, int y) { return x == y; }
bool equal(uint x, uint y) { return x == y; }
bool equal(float x, float y) { return x == y; }
bool notEqual(bool x, bool y) { return x != y; }
bool notEqual(int x, int y) { return x != y; }
bool notEqual(uint x, uint y) { return x != y; }
bool notEqual(float x, float y) { return x != y; }
bool lessThan(int x, int y) { return x < y; }
bool lessThan(uint x, uint y) { return x < y; }
bool lessThan(float x, float y) { return x < y; }
bool lessThanEqual(int x, int y) { return x <= y; }
bool lessThanEqual(uint x, uint y) { return x <= y; }
bool lessThanEqual(float x, float y) { return x <= y; }
bool greaterThan(int x, int y) { return x > y; }
bool greaterThan(uint x, uint y) { return x > y; }
bool greaterThan(float x, float y) { return x > y; }
bool greaterThanEqual(int x, int y) { return x >= y; }
bool greaterThanEqual(uint x, uint y) { return x >= y; }
bool greaterThanEqual(float x, float y) { return x >= y; }
