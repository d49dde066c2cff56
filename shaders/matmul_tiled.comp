#version 310 es
// A float matrix product through shared memory. A work group computes 128 x 128 results, 8 x 8 to
// an invocation, from tiles that cover 16 of the shared axis. Each matrix row is a texture row.
precision highp float;
precision highp int;

// The rows of the result, its columns in texels, and the length of the shared axis; then the
// first texel of this dispatch.
uniform uvec4 u[2];
layout(binding = 0) uniform highp usampler2D left;
layout(binding = 1) uniform highp usampler2D right;
layout(rgba32ui, binding = 0) writeonly uniform highp uimage2D result;
layout(local_size_x = 16, local_size_y = 16) in;

shared vec4 left_tile[128 * 4];
shared vec4 right_tile[16 * 32];

// Terms are added in runs of this many, so that no sum is long enough to lose accuracy.
const int RUN = 128;

void main() {
    int rows = int(u[0].x), texels = int(u[0].y), terms = int(u[0].z);
    ivec2 corner = ivec2(gl_WorkGroupID.xy) * ivec2(32, 128) + ivec2(u[1].xy);
    ivec2 own = ivec2(gl_LocalInvocationID.xy);
    vec4 total[16], partial[16];
    for (int cell = 0; cell < 16; cell++) total[cell] = vec4(0.0);

    for (int run = 0; run < terms; run += RUN) {
        for (int cell = 0; cell < 16; cell++) partial[cell] = vec4(0.0);
        for (int first = run; first < min(run + RUN, terms); first += 16) {
            // Past the shared axis both tiles hold zeros, whatever the padding holds.
            for (int part = 0; part < 2; part++) {
                int slot = int(gl_LocalInvocationIndex) + 256 * part;
                ivec2 a = ivec2(first / 4 + slot % 4, corner.y + slot / 4);
                vec4 across = uintBitsToFloat(texelFetch(left, min(a, ivec2((terms - 1) / 4, rows - 1)), 0));
                left_tile[slot] = mix(vec4(0.0), across, lessThan(4 * a.x + ivec4(0, 1, 2, 3), ivec4(terms)));
                ivec2 b = ivec2(corner.x + slot % 32, first + slot / 32);
                vec4 down = uintBitsToFloat(texelFetch(right, min(b, ivec2(texels - 1, terms - 1)), 0));
                right_tile[slot] = mix(vec4(0.0), down, bvec4(b.y < terms));
            }
            memoryBarrierShared();
            barrier();
            for (int quad = 0; quad < 4; quad++) {
                vec4 near[4], far[4];
                for (int k = 0; k < 4; k++) {
                    near[k] = right_tile[(4 * quad + k) * 32 + own.x];
                    far[k] = right_tile[(4 * quad + k) * 32 + own.x + 16];
                }
                for (int r = 0; r < 8; r++) {
                    vec4 across = left_tile[(own.y + 16 * r) * 4 + quad];
                    for (int k = 0; k < 4; k++) {
                        partial[2 * r] += across[k] * near[k];
                        partial[2 * r + 1] += across[k] * far[k];
                    }
                }
            }
            barrier();
        }
        for (int cell = 0; cell < 16; cell++) total[cell] += partial[cell];
    }
    for (int cell = 0; cell < 16; cell++) {
        ivec2 at = corner + own + 16 * ivec2(cell % 2, cell / 2);
        if (at.x < texels && at.y < rows) imageStore(result, at, floatBitsToUint(total[cell]));
    }
}
