// Half of one stage of a stable radix sort. Each invocation walks one chunk of a row of keys in
// order. First it counts each digit; then, given where each digit's keys go, it moves them there.
// The crate puts the version first, and sets MOVES and HAS_POSITIONS to 0 or 1.
precision highp int;

// The length of a row, the chunks in it and the keys in one; the digit's shift. Then the first chunk
// of this dispatch and the end of them; where the positions start; the number of digits.
uniform uvec4 u[2];
layout(local_size_x = 64) in;
layout(std430, binding = 0) restrict writeonly buffer Output { uvec4 proof; uint words[]; } result;
layout(std430, binding = 1) restrict readonly buffer Keys { uvec4 unused; uint words[]; } keys;
#if MOVES
layout(std430, binding = 2) restrict readonly buffer Places { uvec4 unused; uint words[]; } places;
#define FIRST_PLACE(at) places.words[at]
#else
#define FIRST_PLACE(at) 0u
#endif

void main() {
    uint chunk = u[1].x + gl_GlobalInvocationID.x;
    if (gl_GlobalInvocationID.x == 0u) result.proof = uvec4(1u);
    if (chunk >= u[1].y) return;
    uint row = chunk / u[0].y, first = (chunk - row * u[0].y) * u[0].z;
    uint end = row * u[0].x + min(first + u[0].z, u[0].x);

    uint next[256], digits = u[1].w;
    for (uint digit = 0u; digit < digits; digit++) next[digit] = FIRST_PLACE(chunk * digits + digit);
    for (uint at = row * u[0].x + first; at < end; at++) {
        uint key = keys.words[at];
        uint place = next[key >> u[0].w & digits - 1u]++;
        if (MOVES == 1) result.words[place] = key;
        if (HAS_POSITIONS == 1) result.words[u[1].z + place] = keys.words[u[1].z + at];
    }
    for (uint digit = 0u; MOVES == 0 && digit < digits; digit++) result.words[chunk * digits + digit] = next[digit];
}
