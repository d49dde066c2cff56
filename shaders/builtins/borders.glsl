// Which coordinate `at + offset` reads on an axis of `size` elements, for each kind of border.
// `at` is inside the axis and `offset` may be anything, so no sum here is allowed to overflow.

int _moved(int at, int offset, int size) { return at + _min(_max(offset, -size), size); }

int _border_clamp(int at, int offset, int size) { return _min(_max(_moved(at, offset, size), 0), size - 1); }

bool _border_misses(int at, int offset, int size) {
    int moved = _moved(at, offset, size);
    return moved < 0 || moved >= size;
}

// `at + offset` modulo `period`, for `at` below `period`.
uint _phase(int at, int offset, uint period) {
    uint size = uint(_abs(offset));
    uint turn = size <= 1u ? size : size % period;
    uint ahead = uint(at) + (offset < 0 ? period - turn : turn);
    return ahead >= period ? ahead - period : ahead;
}

int _border_wrap(int at, int offset, int size) { return int(_phase(at, offset, uint(size))); }

int _border_reflect(int at, int offset, int size) {
    uint period = 2u * uint(size);
    uint phase = _phase(at, offset, period);
    return int(phase < uint(size) ? phase : period - 1u - phase);
}

int _border_mirror(int at, int offset, int size) {
    uint period = uint(_max(2 * (size - 1), 1));
    uint phase = _phase(at, offset, period);
    return int(phase < uint(size) ? phase : period - phase);
}

// An `int` offset that reads the same element as a `uint` one.
int _unsigned_offset(uint offset, int size) { return int(_min(offset, uint(size))); }
int _unsigned_offset_repeating(uint offset, int size) { return int(offset % (2u * uint(size))); }
int _unsigned_offset_mirrored(uint offset, int size) { return int(offset % uint(_max(2 * (size - 1), 1))); }
