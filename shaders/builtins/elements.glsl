// Conversions between values and the stored forms of narrow elements.

int _saturate(int x, int lo, int hi) { return _min(_max(x, lo), hi); }
int _saturate(uint x, int lo, int hi) { return int(_min(x, uint(hi))); }
int _saturate(float x, int lo, int hi) {
    float inside = x > float(lo) ? _min(x, float(hi)) : float(lo);
    return _whole(_round_even(lo < 0 && _isnan(x) ? 0.0 : inside), lo, hi);
}

float _load_unorm(int byte) { return _opaque(float(byte) * 0.003921568859); }
int _store_unorm(float x) { return _saturate(_opaque(x) * 255.0, 0, 255); }

// Half floats are converted here because drivers differ in rounding and in flushing subnormals.
float _load_half(int bits) {
    int size = bits & 0x7fff;
    uint widened = _halves((size & 7) << 13, (size >> 3) + (size >= 0x7c00 ? 0x7000 : 0x3800));
    float value = size < 0x400 ? float(size) * 5.9604644775390625e-8 : _from_bits(widened);
    return _opaque(bits >= 0x8000 ? -value : value);
}

int _store_half(float x) {
    uint bits = _bits(x);
    int high = int(bits >> 16);
    int exponent = (high >> 7) & 0xff;
    // The significand in units of the half's last place. Rounding may carry into the exponent.
    int significand = ((high & 0x7f) << 16) + int(bits & 0xffffu);
    float units = exponent > 112 ? float(significand) * 0.0001220703125 : _abs(x) * 16777216.0;
    int size = _whole(_round_even(_min(units, 1024.0)), 0, 1024) + (_max(exponent - 112, 0) << 10);
    size = exponent == 255 && significand != 0 ? 0x7e00 : _min(size, 0x7c00);
    return size + (high >> 15 << 15);
}

// A key that sorts as the element does, with NaN last and the two zeros equal. A float is judged
// by its bits, which needs no decoding on ES 2.0.
bool _is_unordered(float x) { return (_bits(x) & 0x7fffffffu) > 0x7f800000u; }
bool _is_unordered(bool x) { return false; }
bool _is_unordered(int x) { return false; }
bool _is_unordered(uint x) { return false; }
uint _order(float x) {
    uint bits = _bits(x);
    return _is_unordered(x) ? 0xffffffffu : bits >= 0x80000000u ? -bits : bits + 0x80000000u;
}
uint _order(bool x) { return uint(x); }
uint _order(int x) { return uint(x) + 0x80000000u; }
uint _order(uint x) { return x; }
