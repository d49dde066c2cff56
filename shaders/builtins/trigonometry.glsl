// GLSL promises nothing about the accuracy of trigonometry, so none of the driver's is used.

const float PI = 3.14159265359;
const float HALF_PI = 1.57079632679;

float radians(float degrees) { return degrees * 0.01745329252; }
float degrees(float radians) { return radians * 57.2957795131; }

// The sine of `x - halves * pi`, which must lie within about a quarter turn of zero.
// Pi is taken in pieces of eight bits, whose products with `halves` are exact up to 1e5.
float _sine_after(float x, float halves) {
    float r = _opaque(x - halves * 3.140625);
    r = _opaque(r - halves * 9.65118408203125e-4);
    r = _opaque(r - halves * 2.5331974029541016e-6);
    r -= halves * 1.9841871589361e-9;
    // Far beyond 1e5 the reduction fails; the result must still be a sine of something.
    r = _abs(r) > 1.6 ? r * 0.0 : r;
    float z = r * r;
    float sine = r + r * z * (-0.166666567 + z * (0.00833302513 + z * (-0.000198074187 + z * 2.60190363e-6)));
    return sine > 1.0 ? 1.0 : sine < -1.0 ? -1.0 : sine;
}

float sin(float x) {
    float halves = _floor(x * 0.31830988618 + 0.5);
    float sine = _sine_after(x, halves);
    return _is_odd(halves) ? -sine : sine;
}
float cos(float x) {
    float halves = _floor(x * 0.31830988618);
    float sine = _sine_after(x, _opaque(halves + 0.5));
    return _is_odd(halves) ? sine : -sine;
}
float tan(float x) { return _div(sin(x), cos(x)); }

// The angle whose tangent is `t`, for `t` from 0 to 1.
float _low_angle(float t) {
    bool is_steep = t > 0.41421356;
    float r = is_steep ? _div(t - 1.0, t + 1.0) : t;
    float z = r * r;
    float series = 0.11111111 + z * (-0.09090909 + z * (0.07692308 - z * 0.05));
    float angle = r + r * z * (-0.33333334 + z * (0.2 + z * (-0.14285715 + z * series)));
    return is_steep ? angle + 0.78539816340 : angle;
}

bool _has_sign_bit(float x) { return int(_bits(x)) < 0; }

float atan(float y, float x) {
    float low = min(_abs(x), _abs(y));
    float high = max(_abs(x), _abs(y));
    float angle = _low_angle(high == 0.0 ? 0.0 : low == high ? 1.0 : low / high);
    angle = _abs(y) > _abs(x) ? HALF_PI - angle : angle;
    angle = _has_sign_bit(x) ? PI - angle : angle;
    return _has_sign_bit(y) ? -angle : angle;
}
float atan(float t) {
    float size = _abs(t);
    float angle = _low_angle(size > 1.0 ? _div(1.0, size) : size);
    angle = size > 1.0 ? HALF_PI - angle : angle;
    return t < 0.0 ? -angle : angle;
}
float asin(float x) { return atan(x, sqrt(_opaque(1.0 - x) * _opaque(1.0 + x))); }
float acos(float x) { return atan(sqrt(_opaque(1.0 - x) * _opaque(1.0 + x)), x); }
