// exp(i * turn * j * j), where `turn` is pi over `length`, either way. The square is taken modulo
// a whole turn by doubling and adding, so that it never overflows or rounds.

uint period = 2u * uint(length);
uint square = 0u;
for (int bit = bits - 1; bit >= 0; bit--) {
    square += square;
    square -= square >= period ? period : 0u;
    square += (i >> bit & 1) == 1 ? uint(i) : 0u;
    square -= square >= period ? period : 0u;
}
float angle = turn * float(int(square > uint(length) ? square - period : square));
return vec2(cos(angle), sin(angle));
