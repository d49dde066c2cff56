// Threefry-2x32 with 20 rounds (Salmon, Moraes, Dror and Shaw, 2011). Elements 2n and 2n + 1 take
// the two words of the block for the counter (n, 0).

void stir(inout uvec2 state, int by) {
    state.x += state.y;
    state.y = ((state.y << by) + (state.y >> (32 - by))) ^ state.x;
}

uvec3 keys = uvec3(seed, seed.x ^ seed.y ^ 0x1bd11bdau);
uvec2 state = uvec2(i / 2, 0) + seed;
for (int group = 1; group <= 5; group++) {
    ivec4 rotations = group % 2 == 1 ? ivec4(13, 15, 26, 6) : ivec4(17, 29, 16, 24);
    for (int k = 0; k < 4; k++) stir(state, rotations[k]);
    state += uvec2(keys[group % 3], keys[(group + 1) % 3] + uint(group));
}
vec2 pair = vec2(state >> 8) * 5.9604644775390625e-8;
if (is_normal == 0) return i % 2 == 0 ? pair.x : pair.y;

// Box and Muller's transform.
float radius = sqrt(-1.3862943611 * _min(_relative_log2(1.0 - pair.x), 0.0));
float angle = 6.28318530718 * pair.y;
return radius * (i % 2 == 0 ? cos(angle) : sin(angle));
