// The quotient and remainder of a non-negative `a` by a positive `b`. Hardware has no quick integer
// division. The reciprocal is lowered by more than all rounding, so each estimate falls short: the
// first by up to 2^12, and the second by up to 1.
ivec2 divide(int a, int b) {
    float reciprocal = 0.99999904632568359375 / float(b);
    int first = int(float(a) * reciprocal);
    a -= first * b;
    int second = int(float(a) * reciprocal);
    a -= second * b;
    int third = int(a >= b);
    return ivec2(first + second + third, a - (b & -third));
}
