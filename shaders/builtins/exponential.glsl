// Roots, powers and logarithms. Where GLSL leaves a result undefined, these give Rust's.

// Drivers may take a root as `x * inversesqrt(x)`, which fails at zero and infinity.
float sqrt(float x) { return x > 0.0 && !isinf(x) ? _sqrt(x) : x < 0.0 ? _nan() : x; }
float inversesqrt(float x) { return x > 0.0 ? (isinf(x) ? 0.0 : _inversesqrt(x)) : x == 0.0 ? _infinity() : _nan(); }

float exp2(float x) { return x >= 128.0 ? _infinity() : x >= -126.0 ? _exp2(_opaque(x)) : x < 0.0 ? 0.0 : x; }
float exp(float x) { return exp2(x * 1.442695041); }

// The least normal float stands for zero, since subnormals may be flushed.
float log2(float x) {
    return x >= 1.17549435e-38 ? (isinf(x) ? x : _log2(_opaque(x))) : x >= 0.0 ? -_infinity() : _nan();
}
float log(float x) { return log2(x) * 0.6931471806; }

// Near 1, drivers bound only the absolute error of a logarithm, which a power would magnify.
float _relative_log2(float x) {
    float s = _div(_opaque(x - 1.0), x + 1.0);
    float z = s * s;
    float series = 0.3206 + z * (0.26231 + z * (0.22226 + z * 0.19236));
    series = 2.885390082 + z * (0.9617966939 + z * (0.5770780164 + z * (0.4121985831 + z * series)));
    return x > 0.5 && x < 2.0 ? s * series : log2(x);
}

bool _is_odd(float whole) { return _floor(whole * 0.5) * 2.0 != whole; }

// By squaring, for a whole `n` from 0 to 31.
float _whole_power(float x, float n) {
    float x2 = _opaque(x * x);
    float x4 = _opaque(x2 * x2);
    float x8 = _opaque(x4 * x4);
    float power = _is_odd(n) ? x : 1.0;
    if (_is_odd(_floor(n * 0.5))) power *= x2;
    if (_is_odd(_floor(n * 0.25))) power *= x4;
    if (_is_odd(_floor(n * 0.125))) power *= x8;
    if (n >= 16.0) power *= x8 * x8;
    return power;
}

float pow(float x, float y) {
    bool is_whole = _floor(y) == y;
    if (is_whole && _abs(y) < 32.0) {
        float power = _whole_power(x, _abs(y));
        return y < 0.0 ? 1.0 / power : power;
    }
    float size = _abs(x) == 1.0 && (x > 0.0 || is_whole) ? 1.0 : exp2(y * _relative_log2(_abs(x)));
    if (x < 0.0 && !is_whole && !isinf(x)) return _nan();
    return x < 0.0 && is_whole && _is_odd(y) ? -size : size;
}

// Halving the argument keeps the results near the top of the range finite.
float cosh(float x) {
    float root = exp(_abs(x) * 0.5);
    return _opaque(0.5 * root) * root + 0.5 * exp(-_abs(x));
}
float sinh(float x) {
    float root = exp(_abs(x) * 0.5);
    float z = x * x;
    float series = x + x * z * (0.16666667 + z * (0.008333334 + z * 0.0001984127));
    return z < 0.25 ? series : sign(x) * (_opaque(0.5 * root) * root - 0.5 * exp(-_abs(x)));
}
float tanh(float x) {
    float decay = exp(-2.0 * _abs(x));
    float z = x * x;
    float series = x + x * z * (-0.33333334 + z * (0.13333334 - z * 0.053968254));
    return z < 0.04 ? series : sign(x) * _div(1.0 - decay, 1.0 + decay);
}

float asinh(float x) {
    float size = _abs(x);
    float large = size > 1.0e9 ? log(size) + 0.6931471806 : log(size + sqrt(x * x + 1.0));
    return size < 0.05 ? x + x * x * x * (-0.16666667 + x * x * 0.075) : sign(x) * large;
}
float acosh(float x) {
    return x > 1.0e9 ? log(x) + 0.6931471806 : x >= 1.0 ? log(x + sqrt(_opaque(x - 1.0) * (x + 1.0))) : _nan();
}
float atanh(float x) {
    return _abs(x) < 0.05 ? x + x * x * x * (0.33333334 + x * x * 0.2) : 0.5 * (log(1.0 + x) - log(1.0 - x));
}
